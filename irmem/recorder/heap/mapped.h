/* The anonymous memory that the program has mapped itself: its ranges, and the ledger's account of
 * each site that has mapped any. These calls are rare and each can cut any older range, so they
 * change the ledger directly and are no events. All but mapped_serial need tables_lock. */
#ifndef IRMEM_RECORDER_HEAP_MAPPED_H
#define IRMEM_RECORDER_HEAP_MAPPED_H

#include "recorder/stacks/tables.h"

struct mapped_range {
   struct range range;
   uint64_t serial;
   uint32_t account;
   bool is_whole; /* the kernel chose its address, and it is still as it was made */
};

/* That of the newest range. A call that unmaps is noted only once it has succeeded, and by then
 * another thread can have mapped the same addresses. So it reads this first. */
extern _Atomic uint64_t mapped_serial;

/* The sum of all ranges. */
extern _Atomic uint64_t mapped_bytes;

/* These two return false when memory runs out. The first replaces what was there, and the second
 * spares ranges that are newer than `serial`. */
bool mapped_add(struct range range, uint32_t site, bool is_whole);
bool mapped_remove(struct range range, uint64_t serial);

/* The lowest range that ends above an address, or NULL. */
const struct mapped_range *mapped_next(uintptr_t address);

static inline struct mapped_account *
mapped_account(uint32_t id)
{
   return pool_item(&ledger.mapped, id, sizeof(struct mapped_account));
}

/* The site's account, which is all zero if it has mapped nothing. */
static inline const struct mapped_account *
mapped_of_site(uint32_t site)
{
   return ledger_get(&ledger, mapped, map_get(&ledger.mapped.ids, site));
}

#endif
