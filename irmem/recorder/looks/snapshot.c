#include "recorder/looks/snapshot.h"

#include "recorder/census/peek.h"
#include "recorder/decode/decoder.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/heap/fold.h"
#include "recorder/looks/at_rest.h"
#include "recorder/looks/judge.h"
#include "recorder/looks/learn.h"
#include "recorder/looks/self_checks.h"
#include "recorder/rules/holdings.h"
#include "recorder/stacks/modules.h"
#include "recorder/state/side_stack.h"
#include "recorder/state/state.h"
#include "recorder/write/address_space.h"
#include "recorder/write/coverage.h"
#include "recorder/write/process.h"
#include "recorder/write/profile_name.h"
#include "shared/base/must.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

PER_RUN struct snapshot_history snapshot_history;
struct profile_writer snapshot_profile;

bool snapshot_has_forked;

static bool has_profile, has_ended;

struct snapshot_request {
   enum snapshot_reason reason;
   const char *label;
   bool at_rest;
   uintptr_t stack_top;
};

void
snapshot_fail_if_unwritten(void)
{
   static char why[PATH_MAX + 128];
   const struct output *output = &snapshot_profile.output;

   if (output->error && !state_failure) {
      snprintf(why, sizeof(why), "cannot write %s: %s", output->path,
               strerrordesc_np(output->error));
      state_fail(why);
   }
}

static void
publish_types(void *unused)
{
   (void)unused;
   types_publish();
}

void
snapshot_begin_profile(void)
{
   if (has_profile)
      return;

   int saved_errno = errno;
   has_profile = true;
   snapshot_profile = (struct profile_writer){0};
   snapshot_history.largest_bytes = 0;
   profile_name_choose(&snapshot_profile.output);
   lock_take(&tables_lock);
   ledger_start();
   ledger_begin_profile();
   const bool has_types = must_attempt(publish_types, NULL);
   lock_release(&tables_lock);
   if (!has_types)
      state_fail_for_memory();
   profile_publish_notes(&snapshot_profile);
   profile_write_header(&snapshot_profile);
   snapshot_fail_if_unwritten();
   errno = saved_errno;
}

bool
snapshot_has_profile(void)
{
   return has_profile;
}

void
snapshot_after_fork(void)
{
   has_profile = has_ended = snapshot_has_forked = false;
}

bool
snapshot_end_profile(void)
{
   if (has_ended)
      return false;

   has_ended = true;
   threads_stop();
   if (ledger.header->untyped)
      profile_write_ledger(&snapshot_profile, true);
   profile_write_end(&snapshot_profile, state_failure);
   ledger.header->is_finished = true;
   threads_resume();
   snapshot_fail_if_unwritten();
   return !state_failure;
}

struct held_work {
   void (*hold)(void), (*release)(void);
   void (*work)(void *data);
   void *data;
   bool is_finished;
};

static void
hold_and_work(void *data)
{
   struct held_work *call = data;

   modules_refresh();
   call->hold();
   call->is_finished = must_attempt(call->work, call->data);
   peek_finish();
   call->release();
   if (!call->is_finished)
      state_fail_for_memory();
}

bool
snapshot_with_world_stopped(void (*work)(void *data), void *data)
{
   struct held_work call = {threads_stop, threads_resume, work, data, false};

   /* Puts the program's registers among the frames that a scan for pointers reads. */
   __builtin_unwind_init();
   side_stack_run(hold_and_work, &call);
   return call.is_finished;
}

static void
hold_frees(void)
{
   threads_hold_frees();
   lock_take(&tables_lock);
}

static void
release_frees(void)
{
   lock_release(&tables_lock);
   threads_release_frees();
}

bool
snapshot_with_frees_held(void (*work)(void *data), void *data)
{
   struct held_work call = {hold_frees, release_frees, work, data, false};

   side_stack_run(hold_and_work, &call);
   return call.is_finished;
}

static struct variable_usage
usage_of(const struct rows *rows, const char *type_name)
{
   const uint32_t type = map_get(&types_all.ids, hash_text(type_name));
   const uint32_t library = map_get(&types_owner_kinds.ids, hash_text(decode_shared_library));
   struct variable_usage usage = {0};

   vector_foreach(&rows->all, row) {
      if (row->type == type && row->owner_kind != library) {
         usage.count += row->count;
         usage.bytes += row->bytes;
         usage.name_bytes += row->name_bytes;
      }
   }
   return usage;
}

void
snapshot_note_ir(void)
{
   if (!atomic_exchange(&state_saw_ir, true))
      profile_name_saw_ir(&snapshot_profile.output);
}

static void
remember(const struct graph *graph, const struct rows *rows)
{
   struct snapshot_history *history = &snapshot_history;

   history->last_blocks = graph->block_count;
   if (rows->ralloc_bytes)
      snapshot_note_ir();
   /* By the policy's own measure, or one snapshot would follow another if the two differed. */
   if (fold_live_bytes() >= history->largest_bytes) {
      history->largest_bytes = fold_live_bytes();
      for (enum ir_kind ir = 1; ir < IR_KINDS; ir++)
         history->variables[ir] = usage_of(rows, decode_irs[ir].variable_type);
   }
   threads_foreach(thread)
      thread->allocations_at_snapshot = FIGURE_GET(thread->allocations);
}

static void
take(void *data)
{
   static const char *const reasons[] = {"growth",   "periodic",    "decline", "request",
                                         "teardown", "before-exit", "exit"};
   const struct snapshot_request *request = data;
   const bool exiting = request->reason == SNAPSHOT_EXIT;
   struct judgement judgement = {.exiting = request->reason >= SNAPSHOT_BEFORE_EXIT,
                                 .is_last = exiting,
                                 .finds_abandoned =
                                    request->reason != SNAPSHOT_DECLINE &&
                                    !(exiting && snapshot_history.has_looked_before_exit)};
   struct graph *graph = &judgement.graph;
   const bool finds_leaks = exiting && !state_only_ralloc && !state_hidden_calls;
   const struct pointer_scan scan = {.stack_top = request->stack_top,
                                     .only_exclusive_pages =
                                        profile_parent.pid && !snapshot_has_forked};
   struct rule_finding holdings = {0};
   struct rows rows = {0};

   snapshot_history.has_looked_before_exit |= request->reason == SNAPSHOT_BEFORE_EXIT;
   judgement.leak_roots = finds_leaks ? &scan : NULL;
   if (request->reason == SNAPSHOT_TEARDOWN)
      process_sample_if_changed();
   /* Their memory is of more use to the census. */
   if (judgement.exiting) {
      stack_cache_clear(&threads_self->stack_cache);
      tables_drop_indexes();
   }
   if (IRMEM_CHECKED)
      self_check_summaries(judgement.leak_roots);
   decode_heap_with_summaries(graph);
   /* The two are counted independently: one by walking the heap, the other call by call. */
   if (graph->heap_bytes != fold_live_bytes() && !state_hidden_calls)
      graph_note(graph, "The program wrote past the end of some blocks, so their sizes are "
                        "approximate and their stacks are lost.");
   at_rest_spare_trees_being_freed(graph, request->reason == SNAPSHOT_DECLINE);
   judgement.idle = (struct idleness){request->at_rest || at_rest_between_calls(threads_self),
                                      at_rest_other_threads(judgement.exiting)};
   judge(&judgement);
   rows.holders = judgement.holders.of_objects.items;
   rows_sum(&rows, graph, judgement.sightings.column.items);
   remember(graph, &rows);
   learn_from_census(graph, &rows);
   if (judgement.holders.graph)
      holdings_list(&holdings, &judgement.holders);

   profile_write_snapshot(&snapshot_profile,
                          &(struct profile_snapshot){reasons[request->reason], request->label,
                                                     judgement.idle.this_thread, peek_finish(),
                                                     judgement.sightings.alive, graph, &rows,
                                                     &judgement.findings, &holdings});
   profile_write_run(&snapshot_profile, exiting);
   if (exiting)
      at_rest_end_all_calls();
   const uint64_t blocks = graph->block_count, objects = graph->objects.count;
   check_free_finding(&holdings);
   rows_free(&rows);
   judge_free(&judgement);
   address_space_end_census(blocks, objects);
}

bool
snapshot_take(enum snapshot_reason reason, const char *label, bool at_rest)
{
   /* The leak scan must see the program's registers, and not irmem's own stack below this. */
   __builtin_unwind_init();
   struct snapshot_request request = {reason, label, at_rest, (uintptr_t)&request};

   snapshot_begin_profile();
   const bool was_taken = state_is_recording() &&
                          address_space_begin_census(reason >= SNAPSHOT_BEFORE_EXIT) &&
                          snapshot_with_world_stopped(take, &request);
   if (!was_taken)
      snapshot_history.skipped_bytes = fold_live_bytes();
   snapshot_fail_if_unwritten();
   return was_taken;
}

static void
write_run(void *unused)
{
   (void)unused;
   profile_write_run(&snapshot_profile, false);
}

void
snapshot_write_run(void)
{
   snapshot_begin_profile();
   if (state_is_recording())
      snapshot_with_world_stopped(write_run, NULL);
   snapshot_fail_if_unwritten();
}

static void
estimate_cost(void *cost)
{
   enum {
      CHECKED_FOR_ONE_DECODED = 6
   };
   const uint64_t summarized = summaries_sweep(decoder_revision);
   const uint64_t all = address_space_count_blocks();

   *(uint64_t *)cost =
      (all > summarized ? all - summarized : 0) + summarized / CHECKED_FOR_ONE_DECODED;
}

uint64_t
snapshot_cost_in_blocks(void)
{
   uint64_t cost = UINT64_MAX;

   snapshot_with_world_stopped(estimate_cost, &cost);
   return cost;
}

static void
judge_heap(void *unused)
{
   struct judgement judgement = {0};

   (void)unused;
   decode_heap_with_summaries(&judgement.graph);
   at_rest_spare_trees_being_freed(&judgement.graph, false);
   judge(&judgement);
   const uint64_t blocks = judgement.graph.block_count, objects = judgement.graph.objects.count;
   judge_free(&judgement);
   address_space_end_census(blocks, objects);
}

void
snapshot_judge_heap(void)
{
   if (address_space_begin_census(false))
      snapshot_with_world_stopped(judge_heap, NULL);
   else
      coverage_missed_census = true;
}

struct shader_request {
   uintptr_t block;
   enum shader_outcome outcome;
};

static void
judge_shader(void *data)
{
   struct shader_request *request = data;
   /* Once its compile is over, nothing changes what a shader keeps, whatever other threads do. */
   struct judgement judgement = {.idle = {true, true}};

   if (!blocks_is_live(request->block))
      return;
   if (!ralloc_read_block(request->block, &(struct object){0})) {
      request->outcome = SHADER_NOT_CALIBRATED;
      return;
   }

   decode_tree(&judgement.graph, request->block);
   judge(&judgement);
   const struct unit_sighting *seen = &judgement.sightings.all.items[1];
   if (judgement.graph.units.count > 1 && (seen->id || seen->in_flight))
      request->outcome = seen->in_flight ? SHADER_IN_FLIGHT : SHADER_JUDGED;
   judge_free(&judgement);
}

enum shader_outcome
snapshot_judge_shader(uintptr_t block)
{
   struct shader_request request = {block, SHADER_WITHOUT_IR};

   snapshot_with_world_stopped(judge_shader, &request);
   return request.outcome;
}
