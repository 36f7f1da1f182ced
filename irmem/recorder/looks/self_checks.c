#include "recorder/looks/self_checks.h"

#include "recorder/census/rows.h"
#include "recorder/decode/decode.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/message.h"
#include "shared/ledger/records.h"

enum {
   SMALLEST_HEAP = 4 << 20,
   /* Out of step with the surveys. */
   GROWTH_PERCENT = 23,
   RUN_PERCENT = 41,

   STACK_INTERVAL = 61, /* allocations */
};

PER_RUN static struct {
   uint64_t highest_bytes, time;
   unsigned censuses;
   double sum, lowest, at_highest; /* parts of the heap that were in the same rows */
} measured;

static void
measure(void *unused)
{
   VECTOR(int64_t) surplus = {0}; /* by type: what the census has beyond the ledger */
   struct rows rows = {0};
   struct graph graph;

   (void)unused;
   decode_heap(&graph);
   id_list columns = {0};
   must(vector_reserve(&columns, graph.units.count));
   rows_sum(&rows, &graph, (const int32_t *)columns.items);
   types_publish();
   must(vector_reserve(&surplus, types_all.count + 1));
   vector_foreach(&rows.all, row)
      surplus.items[row->type] += (int64_t)(row->bytes + row->name_bytes);

   for (uint32_t site = 1; site <= ledger.accounts.count; site++) {
      const struct account *account = tables_account(site);
      struct site_group_share parts[LEDGER_MIX_TYPES];
      for (unsigned i =
              records_divide(&ledger, account->site_group, UINT64_MAX, account->bytes, 0, parts);
           i--;)
         surplus.items[parts[i].type] -= (int64_t)parts[i].bytes;
   }

   double part = 1;
   for (uint32_t type = 1; type <= types_all.count; type++)
      part -= surplus.items[type] > 0 ? (double)surplus.items[type] / (double)graph.heap_bytes : 0;
   measured.sum += part;
   measured.lowest = !measured.censuses++ || part < measured.lowest ? part : measured.lowest;
   if (graph.heap_bytes >= measured.highest_bytes) {
      measured.highest_bytes = graph.heap_bytes;
      measured.at_highest = part;
   }
   vector_free(&surplus);
   vector_free(&columns);
   rows_free(&rows);
   graph_free(&graph);
}

void
self_check_learned_types(uint64_t live_bytes, uint64_t time)
{
   if (live_bytes >= SMALLEST_HEAP &&
       (live_bytes * 100 >= measured.highest_bytes * (100 + GROWTH_PERCENT) ||
        time * 100 >= measured.time * (100 + RUN_PERCENT))) {
      measured.time = time;
      snapshot_with_world_stopped(measure, NULL);
   }
}

static atomic_ulong stacks_checked, stacks_wrong;

void
self_check_stack(struct thread *thread, const struct caller *caller)
{
   thread->poll_countdown = STACK_INTERVAL;
   stacks_checked++;
   stacks_wrong += !unwind_agrees_with_libgcc(&thread->unwinder, &thread->calls, caller);
}

void
self_check_report(void)
{
   if (IRMEM_CHECKED)
      self_check_report_summaries();
   message("irmem: %lu of %lu sampled stacks differ from _Unwind_Backtrace's", stacks_wrong,
           stacks_checked);
   if (measured.censuses)
      message("irmem: in %u censuses, learned types had %.1f%% of the bytes in the same rows on "
              "average, %.1f%% at worst and %.1f%% in the largest",
              measured.censuses, 100 * measured.sum / measured.censuses, 100 * measured.lowest,
              100 * measured.at_highest);
}
