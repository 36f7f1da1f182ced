#include "runtime/snapshot.h"

#include "census/peek.h"
#include "census/trees.h"
#include "record/modules.h"
#include "record/peak.h"
#include "runtime/inquiry.h"
#include "runtime/rest.h"
#include "runtime/state.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct snapshot_history snapshot_history;
struct profile snapshot_profile;

static pid_t profile_pid;

struct request {
   enum snapshot_reason reason;
   const char *label;
   bool at_rest;
   uintptr_t stack_top;
};

static void
fail_if_unwritten(void)
{
   static char why[PATH_MAX + 128];
   const struct output *output = &snapshot_profile.output;

   if (output->error && !state_failure) {
      snprintf(why, sizeof(why), "cannot write %s: %s", output->path,
               strerrordesc_np(output->error));
      state_fail(why);
   }
}

void
snapshot_begin_profile(void)
{
   if (profile_pid == getpid())
      return;

   int saved_errno = errno;
   profile_pid = getpid();
   snapshot_profile = (struct profile){0};
   snapshot_history.largest_bytes = 0;
   output_create(&snapshot_profile.output);
   profile_write_header(&snapshot_profile);
   fail_if_unwritten();
   errno = saved_errno;
}

bool
snapshot_has_profile(void)
{
   return profile_pid;
}

void
snapshot_after_fork(void)
{
   profile_pid = 0;
}

bool
snapshot_end_profile(void)
{
   if (profile_pid != getpid())
      return false;

   threads_stop();
   profile_write_end(&snapshot_profile, state_failure);
   threads_resume();
   fail_if_unwritten();
   return !state_failure;
}

bool
snapshot_with_world_stopped(void (*work)(void *data), void *data)
{
   int saved_errno = errno, cancel_state;
   sigset_t all, saved_signals;

   /* A handler that ran now and called exit, or waited for another thread, would hang. */
   sigfillset(&all);
   pthread_sigmask(SIG_BLOCK, &all, &saved_signals);
   pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
   modules_refresh();

   threads_stop();
   bool finished = must_attempt(work, data);
   peek_finish();
   threads_resume();
   if (!finished)
      state_fail_for_memory();

   pthread_setcancelstate(cancel_state, NULL);
   pthread_sigmask(SIG_SETMASK, &saved_signals, NULL);
   errno = saved_errno;
   return finished;
}

static struct variable_usage
usage_of(const struct rows *rows, const char *type_name)
{
   const uint32_t type = map_get(&types_all.ids, hash_text(type_name));
   struct variable_usage usage = {0};

   for (const struct row *row = rows->all.items; row < rows->all.items + rows->all.count; row++) {
      if (row->type == type) {
         usage.count += row->count;
         usage.bytes += row->bytes;
         usage.name_bytes += row->name_bytes;
      }
   }
   return usage;
}

static void
remember(const struct graph *graph, const struct rows *rows)
{
   struct snapshot_history *history = &snapshot_history;

   history->last_objects = graph->objects.count;
   history->saw_ralloc |= rows->ralloc_bytes != 0;
   /* By the schedule's own measure, or one snapshot would follow another if the two differed. */
   if (peak_live_bytes() >= history->largest_bytes) {
      history->largest_bytes = peak_live_bytes();
      history->ir_variables = usage_of(rows, "ir_variable");
      history->nir_variables = usage_of(rows, "nir_variable");
   }
   threads_foreach(thread)
      thread->allocations_at_snapshot = thread->allocations;
}

static void
take(void *data)
{
   static const char *const reasons[] = {"growth",  "periodic",    "decline",
                                         "request", "before-exit", "exit"};
   const struct request *request = data;
   const bool exiting = request->reason == SNAPSHOT_EXIT;
   struct inquiry inquiry = {.exiting = request->reason >= SNAPSHOT_BEFORE_EXIT,
                             .is_freeing = request->reason == SNAPSHOT_DECLINE,
                             .looks_for_leaks = exiting && !blocks_only_ralloc};
   struct graph *graph = &inquiry.graph;

   /* Their memory is of more use to the census. */
   if (exiting) {
      routes_clear(&threads_self->routes);
      tables_drop_indexes();
   }
   census_take(graph);
   /* The two are counted independently: one by walking the heap, the other call by call. */
   if (graph->heap_bytes != peak_live_bytes())
      graph_note(graph, "The program wrote past the end of some blocks, so their sizes are "
                        "approximate and their stacks are lost.");
   inquiry.rest = (struct rest){request->at_rest || rest_between_calls(threads_self),
                                rest_other_threads(inquiry.exiting)};
   inquiry_run(&inquiry, request->stack_top);
   remember(graph, &inquiry.rows);

   profile_write_snapshot(&snapshot_profile,
                          &(struct profile_snapshot){reasons[request->reason], request->label, true,
                                                     inquiry.rest.this_thread, peek_finish(),
                                                     inquiry.page.shaders, graph, &inquiry.rows,
                                                     &inquiry.findings});
   if (exiting)
      rest_end_all_calls();
   if (exiting || profile_run_totals().allocations >= 4 * snapshot_profile.allocations_in_totals)
      profile_write_totals(&snapshot_profile);
   inquiry_free(&inquiry);
}

void
snapshot_take(enum snapshot_reason reason, const char *label, bool at_rest)
{
   /* The leak scan must see the program's registers, and not irmem's own stack below this. */
   __builtin_unwind_init();
   struct request request = {reason, label, at_rest, (uintptr_t)&request};

   snapshot_begin_profile();
   if (state_is_recording())
      snapshot_with_world_stopped(take, &request);
   fail_if_unwritten();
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
   struct inquiry inquiry = {.rest = {true, true}};

   if (!blocks_is_live(request->block))
      return;
   if (!trees_is_calibrated(request->block)) {
      request->outcome = SHADER_NOT_CALIBRATED;
      return;
   }

   census_take_shader(&inquiry.graph, request->block);
   inquiry_run_rules(&inquiry);
   const struct ledger_line *line = &inquiry.page.lines.items[1];
   if (inquiry.graph.shaders.count > 1 && (line->id || line->in_flight))
      request->outcome = line->in_flight ? SHADER_IN_FLIGHT : SHADER_JUDGED;
   inquiry_free(&inquiry);
}

enum shader_outcome
snapshot_judge_shader(uintptr_t block)
{
   struct shader_request request = {block, SHADER_WITHOUT_IR};

   snapshot_with_world_stopped(judge_shader, &request);
   return request.outcome;
}
