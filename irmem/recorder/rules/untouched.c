/* untouched: code whose large blocks all have the same large part that stays zero. It goes by
 * recorder/heap/probes.h and not by the graph, so it sees blocks that are long gone. */
#include "recorder/rules/rule.h"

#include "recorder/census/not_understood.h"
#include "recorder/heap/probes.h"

/* A context or a thread has a few such blocks, for what this run did not happen to use. */
enum {
   SMALLEST_PART = 16 << 10,
   FEWEST_BLOCKS = 32,
   OR_ELSE_BYTES = 8 << 20,
   SMALLEST_PERCENT = 1, /* of the peak */
};

static bool
is_worth_telling(struct probe_result probed)
{
   const uint64_t in_all = probed.allocations * probed.clear_bytes;

   return probed.clear_bytes >= SMALLEST_PART &&
          (probed.allocations >= FEWEST_BLOCKS || in_all >= OR_ELSE_BYTES) &&
          in_all * 100 >= ledger.header->peak.heap_bytes * SMALLEST_PERCENT;
}

/* 0 for an arena, whose free room is a matter for sparse-slab. */
static uint32_t
type_of(const struct maker *maker)
{
   const struct mix_share *shares =
      ((const struct mix *)ledger_get(&ledger, mixes, maker->mix))->shares;

   for (int i = 0; i < LEDGER_MIX_TYPES && shares[i].type; i++) {
      if (types_get(shares[i].type)->kind == TYPE_OVERHEAD)
         return 0;
   }
   return shares->type ? shares->type : types_untyped();
}

/* It counts the blocks that were alive at the peak. If a maker had none then, one stands for all.
 */
static void
judge_site(struct finding *finding, uint32_t site, struct map *counted_makers, bool at_peak)
{
   const struct account *account = tables_account(site);
   const struct probe_result probed = probes_result(account->maker);
   const uint64_t size = probed.size;
   if (!is_worth_telling(probed) || !account->allocations ||
       account->allocated_bytes != account->allocations * size)
      return;

   const bool is_saved = account->saved_peak == ledger.header->peak_number;
   const uint64_t count = !at_peak ? 1 : is_saved ? account->saved_blocks : account->blocks;
   const uint32_t type = type_of(ledger_get(&ledger, makers, account->maker));
   uint32_t *is_counted = must(map_at(counted_makers, account->maker));
   /* Where the compiler is not understood, any block without a type could be an arena. */
   if (!type || (type == types_untyped() && *not_understood) || !count || (*is_counted && !at_peak))
      return;

   const struct tally tally = {count, count * probed.clear_bytes};
   *must(vector_push(&finding->groups)) =
      (struct group){.type = type, .site = site, .tally = tally};
   finding->tally.count += tally.count;
   finding->tally.bytes += tally.bytes;
   *is_counted = true;
}

void
rule_untouched(struct check *check)
{
   rule_outside_census(check);
   if (!check->run_findings || !check->exiting)
      return;

   struct finding *finding = &check->run_findings->rules[check->rule];
   struct map counted_makers = {0};
   check_free_finding(finding);
   finding->checked = true;
   finding->is_partial = *not_understood;
   finding->unchecked_reason = *not_understood ? not_understood : NULL;
   probes_read_live();
   for (int at_peak = 1; at_peak >= 0; at_peak--) {
      for (uint32_t site = 1; site <= ledger.accounts.count; site++)
         judge_site(finding, site, &counted_makers, at_peak);
   }
   map_free(&counted_makers);
}
