#include "recorder/looks/compile_peak.h"

#include "recorder/decode/ralloc/abandoned.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/heap/events.h"
#include "recorder/heap/fold.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/state.h"

/* Costs are counted in blocks that a look loads. */
enum {
   BYTES_PER_COST = 1024,
   LOOK_COST = 1000,
   ROOTS_COST = 10000,
   FIRST_CREDIT = 80000,
   ALLOCATIONS_PER_CREDIT = 128,
   HEAP_TIMES_COMPILE = 16,

   SMALLEST_COMPILE = 512 << 10,
   LARGE_COMPILE = 8 << 20,
   SHORTEST_STEP = 24, /* these two are parts of the compile's bytes */
   LONGEST_STEP = 4,

   /* New suspects are let go if they are less than these parts of the compile and of what it is
    * known to have abandoned. */
   SHARE_WORTH_PROVING = 50,
   NEWS_WORTH_PROVING = 16,
   ALWAYS_WORTH_PROVING = 256 << 10,
};

/* Under state_lock. */
PER_RUN static uint64_t spent;
PER_RUN static struct map largest_looks; /* in KiB, by call and is_job */

static bool
any_block(const struct object *block, void *unused)
{
   (void)block, (void)unused;
   return true;
}

static void
note_abandoned(const struct abandoned_search *search, struct thread *thread)
{
   vector_foreach(&search->suspects, id) {
      const struct object *block = graph_object(search->scan.graph, *id);
      const struct object *head = abandoned_head(search, *id);
      const uintptr_t parent = links_at(head->start)[LINK_PARENT];
      const struct abandonment why = {head->site,
                                      blocks_is_live(parent) ? blocks_read(parent).site : 0};
      must(costs_abandon(thread, block->start, block->size, block->site, why));
   }
   if (IRMEM_CHECKED)
      abandoned_poison(search);
}

static uint64_t
earned_credit(void)
{
   return FIRST_CREDIT + fold_totals().allocations / ALLOCATIONS_PER_CREDIT;
}

/* A proof reads the whole heap. Where that is far larger than the compile, it is taken on debt only
 * for a large compile, and again for one that is half as large again. */
static bool
pay_for_proof(uint64_t compile_bytes)
{
   PER_RUN static uint64_t bytes_on_debt;
   const uint64_t heap = fold_live_bytes(), cost = ROOTS_COST + heap / BYTES_PER_COST;

   if (spent + cost > earned_credit() && heap / HEAP_TIMES_COMPILE > compile_bytes) {
      if (compile_bytes < LARGE_COMPILE || compile_bytes < bytes_on_debt + bytes_on_debt / 2)
         return false;
      bytes_on_debt = compile_bytes;
   }
   spent += cost;
   return true;
}

static void
look(void *data)
{
   struct thread *thread = data;
   const struct ledger_compile *compile = thread->costs.compile;
   const uint64_t share = compile->bytes / SHARE_WORTH_PROVING;
   const uint64_t negligible = compile->abandoned_bytes +
                               compile->abandoned_bytes / NEWS_WORTH_PROVING +
                               (share < ALWAYS_WORTH_PROVING ? share : ALWAYS_WORTH_PROVING);
   struct abandoned_search search;
   struct graph graph;

   graph_init(&graph, false);
   graph.has_only_trees = true;
   ralloc_load_entries(&graph, thread->costs.log.items, thread->costs.log.count);
   abandoned_begin(&search, &graph, any_block, NULL, negligible);
   spent += LOOK_COST + graph.block_count + graph.heap_bytes / BYTES_PER_COST;
   if ((search.bytes <= negligible || pay_for_proof(compile->bytes)) && abandoned_prove(&search)) {
      note_abandoned(&search, thread);
      costs_end_look(thread);
   }
   abandoned_free(&search);
   graph_free(&graph);
}

/* The less credit is left, the longer the step. But a large compile that grows by what it abandons
 * would be far off after a long one. */
static uint64_t
step_of(const struct ledger_compile *compile, uint64_t affordable_looks)
{
   const uint64_t bytes = compile->bytes;

   if (affordable_looks > SHORTEST_STEP ||
       (bytes >= LARGE_COMPILE && compile->abandoned_bytes >= bytes / SHORTEST_STEP))
      return bytes / SHORTEST_STEP;
   return bytes / (affordable_looks > LONGEST_STEP ? affordable_looks : LONGEST_STEP);
}

/* Returns the compile's bytes at which the next look is due. Only a compile that is about as large
 * as any of its kind may use the last half of the credit, and one that is a step larger is looked
 * at even on debt. */
static uint64_t
look_if_affordable(struct thread *thread)
{
   const struct ledger_compile *compile = thread->costs.compile;
   const uint64_t bytes = compile->bytes, spent_before = spent;
   uint32_t *largest = map_at(&largest_looks, (uint64_t)compile->call << 1 | compile->is_job);
   if (!largest)
      return UINT64_MAX;

   const uint64_t record = (uint64_t)*largest << 10;
   const uint64_t earned = earned_credit();
   const uint64_t allowed = bytes >= record - record / SHORTEST_STEP ? earned : earned / 2;
   const bool leads = compile->looked_at_bytes >= record;
   if (spent >= allowed && !leads && bytes < record + record / LONGEST_STEP &&
       !(IRMEM_CHECKED && abandoned_is_poisoned()))
      return bytes + bytes / SHORTEST_STEP;

   *largest = (bytes > record ? bytes : record) >> 10;
   snapshot_with_world_stopped(look, thread);
   return bytes +
          step_of(compile, spent < allowed ? (allowed - spent) / (spent - spent_before + 1) : 0);
}

/* How far the compile is below the next high point that is due, as far as the last fold shows. */
static uint64_t
bytes_until_due(const struct thread *thread)
{
   const struct ledger_compile *compile = thread->costs.compile;
   const int64_t bytes =
      (int64_t)FIGURE_GET(compile->bytes) + thread->net - FIGURE_GET(thread->folded_net);
   uint64_t due = FIGURE_GET(compile->peak_bytes);

   due = thread->costs.look_at > due ? thread->costs.look_at : due;
   due = SMALLEST_COMPILE > due ? SMALLEST_COMPILE : due;
   return bytes < 0 ? due : due > (uint64_t)bytes ? due - bytes : 0;
}

uint64_t
compile_peak_poll(struct thread *thread)
{
   if (state_hidden_calls || !state_is_recording())
      return UINT64_MAX;
   if (!bytes_until_due(thread))
      events_catch_up();
   if (!bytes_until_due(thread) && lock_try(&state_lock)) {
      snapshot_begin_profile();
      thread->costs.look_at = look_if_affordable(thread);
      lock_release(&state_lock);
   }
   return bytes_until_due(thread);
}
