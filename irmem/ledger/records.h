/* Writes the records of a profile that come from a ledger, as docs/profile-format.md describes
 * them. The caller flushes them. Nothing here allocates, or trusts an id. One thread at a time. */
#ifndef IRMEM_LEDGER_RECORDS_H
#define IRMEM_LEDGER_RECORDS_H

#include "base/json.h"
#include "ledger/ledger.h"

/* Modules and frames, which are all that it takes to look up symbols. */
void records_write_code(const struct ledger *ledger, struct output *output,
                        struct ledger_written *written);

/* Those and all other definitions that `written` lacks. The records below need them. */
void records_write_definitions(const struct ledger *ledger, struct output *output,
                               struct ledger_written *written);

/* The heap as it is now, for `last` or for a `request`. `label` may be NULL. */
void records_write_now(const struct ledger *ledger, struct output *output, const char *reason,
                       const char *label, bool is_final);

/* The peak, the last moment, the timeline, the process and the compiles, with their definitions. */
void records_write_state(const struct ledger *ledger, struct output *output,
                         struct ledger_written *written, bool is_final);

/* The keys of a `totals` record that are by site. */
void records_put_site_totals(const struct ledger *ledger);

/* The keys that sum up the run so far, as an `end` record has them. */
void records_put_run_totals(const struct ledger *ledger);

/* For use by the above. */
struct ledger_moment records_now(const struct ledger *ledger);
void records_write_timeline(const struct ledger *ledger, struct output *output);

void records_write_compiles(const struct ledger *ledger, struct output *output, uint32_t *written);

/* The rows, one for each type, of what a site holds. */
void records_put_rows(const struct ledger *ledger, uint32_t site, uint64_t bytes, uint64_t blocks);

/* Divides bytes among a maker's types, with nothing left over. Returns how many parts there are. */
unsigned records_divide(const struct ledger *ledger, uint32_t maker, uint64_t bytes,
                        uint64_t blocks, struct maker_share parts[LEDGER_MAKER_TYPES]);

#endif
