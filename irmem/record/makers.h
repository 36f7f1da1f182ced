/* A maker is a piece of code that allocates: the innermost frames that a number of sites share,
 * with their tag. Nearly all make one type, and a buffer or slab has much the same mix each time.
 * So what is seen in some of a maker's blocks gives the types for all of them in the ledger.
 */
#ifndef IRMEM_RECORD_MAKERS_H
#define IRMEM_RECORD_MAKERS_H

#include "record/tables.h"

/* One thread's blocks from one maker. Its lock guards this. */
struct maker_use {
   uint64_t bytes; /* live */
   uint64_t frees;
};

/* These need tables_lock. */
uint32_t makers_intern(const struct site *site);

/* Adds to what is known of a site's maker: some of its blocks were looked at, and held objects of a
 * type. The ledger must have that type. */
void makers_count_blocks(uint32_t site, uint64_t blocks);
void makers_teach(uint32_t site, uint32_t type, uint64_t objects, uint64_t bytes);

#endif
