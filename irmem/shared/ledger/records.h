/* Writes the records of a profile that come from a ledger, as docs/profile-format.md describes
 * them. The caller flushes them. Nothing here calls malloc, or trusts an id. One thread at a time.
 */
#ifndef IRMEM_SHARED_LEDGER_RECORDS_H
#define IRMEM_SHARED_LEDGER_RECORDS_H

#include "shared/base/json.h"
#include "shared/ledger/ledger.h"

/* A compiler such as LLVM allocates on a million paths. Past this many sites, a profile defines
 * only those that it shows, and sums the totals of rare paths. */
enum {
   RECORDS_MOST_SITES = 100000
};

/* One ledger's way into one profile. Fill in the first three, and leave the rest zero. */
struct records {
   const struct ledger *ledger;
   struct output *output;
   struct ledger_written written;
   struct id_marks {
      uint8_t *marks;
      size_t size;
   } sites, stacks;
};

void records_free(struct records *records);

/* Modules and frames, which are all that it takes to look up symbols. */
void records_write_code(struct records *records);

/* Those and the other definitions that are new. Of sites, it takes those that are asked for. */
void records_ask_for_site(struct records *records, uint32_t site);
void records_write_definitions(struct records *records);

/* Begins a record whose tables give each site or stack as the step from that of the row before. */
void records_begin_relative(struct output *output, const char *kind);

/* `last` is 0 at the start of a table. */
static inline int64_t
records_step(uint32_t *last, uint32_t id)
{
   const int64_t step = (int64_t)id - *last;

   *last = id;
   return step;
}

/* The rest write the definitions that they need. */

/* The heap as it is now, for `last` or for a `request`. `label` may be NULL. */
void records_write_now(struct records *records, const char *reason, const char *label);

/* Into the record that is being written. Does nothing for the id 0. */
void records_put_sample(const struct ledger *ledger, const char *key, uint32_t id);

/* The peak, the last moment, the timeline, the process and the compiles. */
void records_write_state(struct records *records, bool is_final);

/* `put_more` is NULL, or adds keys to the `totals` record. */
void records_write_totals(struct records *records, void (*put_more)(void));

/* The keys that sum up the run so far, as an `end` record has them. */
void records_put_run_totals(const struct ledger *ledger);

/* For use by the above. */
struct ledger_moment records_now(const struct ledger *ledger);
void records_write_timeline(const struct ledger *ledger, struct output *output);

void records_write_process(struct records *records);
void records_write_compiles(struct records *records);
void records_write_compile_sums(struct records *records);
void records_ask_for_stack(struct records *records, uint32_t stack);
bool records_have_site(const struct records *records, uint32_t site);

/* The rows, one for each type, of what a site held when the run had made `allocations`. */
void records_put_rows(const struct ledger *ledger, uint32_t *last_site, uint32_t site,
                      uint64_t allocations, uint64_t bytes, uint64_t blocks);

struct site_group_share {
   uint64_t bytes;
   uint32_t objects, type;
};

/* Divides bytes among the types that a site group had when the run had made `allocations`, with
 * nothing left over. Returns how many parts there are. */
unsigned records_divide(const struct ledger *ledger, uint32_t site_group, uint64_t allocations,
                        uint64_t bytes, uint64_t blocks,
                        struct site_group_share parts[LEDGER_MIX_TYPES]);

#endif
