#include "recorder/looks/policy.h"

#include "recorder/heap/fold.h"
#include "recorder/looks/at_rest.h"
#include "recorder/looks/compile_peak.h"
#include "recorder/looks/self_checks.h"
#include "recorder/looks/snapshot.h"
#include "recorder/looks/standalone.h"
#include "recorder/rules/forgotten_object.h"
#include "recorder/rules/growth.h"
#include "recorder/rules/retained_ir.h"
#include "recorder/rules/units.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"
#include "recorder/write/coverage.h"

enum {
   /* A census is cheap once the program has made this many allocations for each block in it. */
   ALLOCATIONS_PER_BLOCK = 40,
   ALWAYS_CHEAP_BLOCKS = 16384,
   /* A snapshot of this many takes about 100 ms: see docs/benchmarks.md. */
   MOST_BLOCKS_IN_A_CALL = 120000,

   /* How much larger than the largest snapshot a heap must be to get a cheap or a costly one. */
   CHEAP_GAIN_PERCENT = 4,
   COSTLY_GAIN_PERCENT = 25,
   SMALLEST_GAIN = 64 << 10,

   /* Deleting one in this many programs, with no compile between, is the start of deleting all. */
   SHARE_OF_A_PURGE = 64,

   /* In case of a kill, the run's findings are written as the shaders double from this many, and
    * this many frames after a load that has added a share of them. */
   FIRST_SHADERS = 64,
   QUIET_FRAMES = 16,
   SHARE_OF_A_LOAD = 16,

   /* With no API, the heap has stopped growing when it is this far below its high point, or has not
    * risen by as much for this share of the run. */
   DECLINE_PERCENT = 2,
   PLATEAU_PERCENT = 10,
   SHORTEST_PLATEAU = 20000, /* allocations */
   /* A small heap gets a few snapshots, to see whether the program is a compiler. */
   LARGEST_HEAP_TO_TRY = 16 << 20,
   MOST_TRIES = 3,
   /* A snapshot that is due waits this many allocations for the compiler to be at rest. */
   LONGEST_WAIT = 200000,
   SHORT_POLL_INTERVAL = 32, /* fewer allocations than any compile makes */
};

/* All under state_lock. Moments are counted in allocations. */
PER_RUN static struct {
   uint64_t moment, highest_at_rest, due_since;
   unsigned tries;
} since_snapshot;

PER_RUN static struct {
   uint64_t bytes, since;
} plateau;

static uint64_t
now(void)
{
   return fold_totals().allocations;
}

static uint64_t
plus_percent(uint64_t value, int percent)
{
   return value + (int64_t)value / 100 * percent;
}

static bool
has_gained(int percent)
{
   const uint64_t live = fold_live_bytes();

   return live >= plus_percent(snapshot_history.largest_bytes, percent) + SMALLEST_GAIN &&
          live > plus_percent(snapshot_history.skipped_bytes, percent);
}

static bool
is_worth_a_snapshot(void)
{
   const uint64_t blocks = snapshot_history.last_blocks;
   const bool is_cheap = blocks <= ALWAYS_CHEAP_BLOCKS ||
                         now() - since_snapshot.moment >= ALLOCATIONS_PER_BLOCK * blocks;

   return has_gained(is_cheap ? CHEAP_GAIN_PERCENT : COSTLY_GAIN_PERCENT);
}

static bool
fits_in_a_call(void)
{
   return settings.long_pauses || snapshot_cost_in_blocks() <= MOST_BLOCKS_IN_A_CALL;
}

static bool
take(enum snapshot_reason reason, bool at_rest)
{
   const bool was_taken = snapshot_take(reason, NULL, at_rest);

   since_snapshot.moment = now();
   since_snapshot.highest_at_rest = since_snapshot.due_since = 0;
   if (plus_percent(snapshot_history.largest_bytes, CHEAP_GAIN_PERCENT) >=
       (uint64_t)ledger.header->unseen_heap_bytes)
      ledger.header->unseen_heap_bytes = 0;
   return was_taken;
}

static bool
take_before_teardown(void)
{
   if (!state_saw_ir || !is_worth_a_snapshot())
      return false;
   if (fits_in_a_call())
      return take(SNAPSHOT_TEARDOWN, true);
   if ((int64_t)fold_live_bytes() > ledger.header->unseen_heap_bytes)
      ledger.header->unseen_heap_bytes = (int64_t)fold_live_bytes();
   return false;
}

void
policy_before_exit(void)
{
   if (state_saw_ir && (growth_wants_census() || has_gained(0)))
      take(SNAPSHOT_BEFORE_EXIT, true);
}

struct forgotten_query {
   uint32_t first_id;
   bool only_in_ending_groups, has_any;
};

static void
look_for_forgotten(void *data)
{
   struct forgotten_query *query = data;

   query->has_any = forgotten_object_is_any_new(query->first_id, query->only_in_ending_groups);
}

/* Only a census of the whole heap can tell what forgotten objects keep. */
static bool
has_new_forgotten(uint32_t first_id, bool only_in_ending_groups)
{
   struct forgotten_query query = {first_id, only_in_ending_groups, false};

   return snapshot_with_world_stopped(look_for_forgotten, &query) && query.has_any;
}

/* `first_id` is the lowest of the groups that are ending. A finding about them can be measured only
 * now, so its census is taken whatever it costs. */
static void
before_groups_end(uint32_t first_id)
{
   if (!take_before_teardown() && (has_new_forgotten(first_id, true) || growth_wants_census()))
      snapshot_judge_heap();
   if (!retained_ir_before_contexts_end())
      state_fail_for_memory();
}

/* Forgotten objects can be counted and measured only before the first of them goes. */
static bool
has_many_more(enum handle_kind kind)
{
   PER_RUN static unsigned alive_at_check[HANDLE_KINDS];

   if (handles_alive[kind] <= alive_at_check[kind] + alive_at_check[kind] / SHARE_OF_A_LOAD + 2)
      return false;
   alive_at_check[kind] = handles_alive[kind];
   return true;
}

static void
before_delete(enum handle_kind kind)
{
   PER_RUN static uint64_t compiles_at_delete;
   PER_RUN static unsigned deletes_in_a_row;

   deletes_in_a_row = compiles_at_delete == spans_counts.compiles ? deletes_in_a_row + 1 : 1;
   compiles_at_delete = spans_counts.compiles;
   if (deletes_in_a_row == 1 && has_many_more(kind) && has_new_forgotten(1, false)) {
      if (take_before_teardown())
         return;
      if (fits_in_a_call())
         snapshot_judge_heap();
      else
         coverage_missed_forgotten = true;
   } else if (deletes_in_a_row == handles_alive[kind] / SHARE_OF_A_PURGE + 1) {
      take_before_teardown();
   }
}

void
policy_delete(struct handle *handle)
{
   /* A handle that has no key is from a call that failed. */
   if (handle->key && handles_is_group(handle->kind) && handle->group->live_contexts == 1) {
      handle->is_deleted = handle->group->is_ending = true;
      before_groups_end(handle->group->id);
   } else if (handle->key && handles_is_parent(handle->kind)) {
      before_delete(handle->kind);
   }
   handles_delete(handle);
}

static bool
is_on_display(const struct handle *handle, uint64_t display)
{
   return handle->kind == HANDLE_CONTEXT && handle->display == display && !handle->is_deleted;
}

void
policy_close_display(uint64_t display)
{
   uint32_t first_id = UINT32_MAX;

   if (!handles_alive[HANDLE_CONTEXT])
      return;
   handles_foreach(context)
   {
      if (is_on_display(context, display)) {
         context->group->is_ending = true;
         first_id = context->group->id < first_id ? context->group->id : first_id;
      }
   }
   if (first_id == UINT32_MAX)
      return;

   before_groups_end(first_id);
   handles_foreach(context)
   {
      if (is_on_display(context, display))
         handles_delete(context);
   }
}

PER_RUN static uint32_t units_at_write;
PER_RUN static uint64_t frames_at_compile;

static void
write_findings_so_far(void)
{
   units_at_write = units_all.count;
   if (has_new_forgotten(1, false) && fits_in_a_call())
      snapshot_judge_heap();
   snapshot_write_run();
}

void
policy_after_compile(void)
{
   frames_at_compile = spans_counts.frames;
   if (units_all.count >= FIRST_SHADERS && units_all.count >= 2 * units_at_write)
      write_findings_so_far();
}

void
policy_after_frame(void)
{
   if (spans_counts.frames - frames_at_compile == QUIET_FRAMES &&
       units_all.count > units_at_write + units_at_write / SHARE_OF_A_LOAD)
      write_findings_so_far();
}

static bool
has_api(void)
{
   return __atomic_load_n(&handles_all.count, __ATOMIC_RELAXED);
}

static bool
is_a_compiler(void)
{
   return state_saw_ir || tables_have_tagged_sites;
}

static bool
has_stopped_growing(uint64_t live, bool at_rest)
{
   if (live > plus_percent(plateau.bytes, DECLINE_PERCENT)) {
      plateau.bytes = live;
      plateau.since = now();
   }
   if (at_rest && live > since_snapshot.highest_at_rest)
      since_snapshot.highest_at_rest = live;
   return live <= plus_percent(since_snapshot.highest_at_rest, -DECLINE_PERCENT) ||
          now() > plus_percent(plateau.since, PLATEAU_PERCENT) + SHORTEST_PLATEAU;
}

/* The first snapshots teach irmem which modules are the compiler, and its layouts. */
static bool
is_time_for_a_try(uint64_t live)
{
   return since_snapshot.tries < MOST_TRIES && !state_saw_ir &&
          (live <= LARGEST_HEAP_TO_TRY || is_a_compiler()) &&
          now() - since_snapshot.moment >= SHORTEST_PLATEAU;
}

/* Returns whether the policy wants to hear when the compiler is next at rest. */
static bool
take_if_due(bool at_rest, bool can_wait)
{
   const uint64_t live = fold_live_bytes();
   const bool is_worth_it = is_a_compiler() && is_worth_a_snapshot();
   const bool has_stopped = has_stopped_growing(live, at_rest || !can_wait);

   if (!(is_worth_it && has_stopped) && !is_time_for_a_try(live)) {
      since_snapshot.due_since = 0;
      return is_worth_it;
   }
   if (!since_snapshot.due_since)
      since_snapshot.due_since = now();
   if (!at_rest && can_wait && now() - since_snapshot.due_since < LONGEST_WAIT)
      return true;

   /* Until a census has shown which modules are the compiler, no stack seems to be inside it. */
   take(is_worth_it ? SNAPSHOT_GROWTH : SNAPSHOT_PERIODIC, at_rest && state_saw_ir);
   since_snapshot.tries++;
   return false;
}

/* What the thread's net bytes will be once it has freed enough of the heap for a decline. */
static int64_t
net_at_decline(const struct thread *thread)
{
   return thread->net - (int64_t)fold_live_bytes() / 100 * DECLINE_PERCENT - SMALLEST_GAIN;
}

/* ralloc has yet to link a block that was resized, so the look waits for the next allocation. */
static void
poll_in_span(struct thread *thread, const struct allocation *allocation)
{
   if (!thread->costs.compile || !thread->costs.id)
      return;
   const uint64_t work = allocation->resized || !allocation->block
                            ? 0
                            : compile_peak_poll(thread) >> POLICY_BYTES_SHIFT;
   if (work < (uint64_t)thread->poll_countdown)
      thread->poll_countdown = (int64_t)work;
}

__attribute__((noinline)) void
policy_poll(struct thread *thread, const struct allocation *allocation)
{
   const bool made_shader = standalone_examine(thread, allocation);
   const bool prompted = thread->poll_countdown <= 0 || thread->calls.kept < thread->poll_depth;
   if (!settings.on || (!prompted && !made_shader))
      return;

   thread->poll_countdown = POLICY_POLL_INTERVAL;
   thread->poll_depth = 0;
   if (settings.verify)
      self_check_stack(thread, allocation->caller);
   if (has_api()) {
      thread->poll_below = INT64_MIN;
      poll_in_span(thread, allocation);
      return;
   }

   const unsigned entry = at_rest_entry_depth(thread);
   if ((allocation->resized && entry) || !lock_try(&state_lock)) {
      thread->poll_countdown = SHORT_POLL_INTERVAL;
      return;
   }
   snapshot_begin_profile();

   /* Making a shader is a call of its own, even on a thread that never leaves the driver. */
   const bool at_rest = made_shader || at_rest_between_calls(thread);
   const bool is_waiting = take_if_due(at_rest, entry > 1);
   const bool has_shaders_left = standalone_judge(at_rest);
   /* A teardown allocates too, now and then, so the mark does not sink with the heap. */
   if (!is_a_compiler() || !is_worth_a_snapshot())
      thread->poll_below = INT64_MIN;
   else if (net_at_decline(thread) > thread->poll_below)
      thread->poll_below = net_at_decline(thread);
   lock_release(&state_lock);

   if (at_rest && has_shaders_left)
      thread->poll_countdown = SHORT_POLL_INTERVAL;
   else if (!at_rest && (is_waiting || has_shaders_left))
      thread->poll_depth = entry ? entry - 1 : 0;
}

/* In the middle of a compile the snapshot waits, unless the whole program is the compiler. */
void
policy_before_decline(struct thread *thread, uintptr_t block)
{
   const bool at_rest = at_rest_between_calls(thread) || at_rest_only_freeing(thread);

   if ((!at_rest && at_rest_entry_depth(thread) > 1) || !lock_try(&state_lock)) {
      thread->poll_below = net_at_decline(thread);
      return;
   }
   thread->poll_below = INT64_MIN;
   if (!has_api() && is_worth_a_snapshot()) {
      __atomic_store_n(&thread->freeing_below, block, __ATOMIC_RELAXED);
      take(SNAPSHOT_DECLINE, at_rest && state_saw_ir);
   }
   lock_release(&state_lock);
}
