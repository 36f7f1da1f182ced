/* The ledger explains the peak, and with GL or Vulkan each compile is judged as its span ends. What
 * is left for these triggers is a compiler that has no such API: only a census can tell who owns
 * its IR.
 *
 * A census costs time in proportion to the heap, so the triggers are geometric and the sum of all
 * censuses is a small multiple of the last. A snapshot that is due waits for the thread to be
 * between two calls into the compiler, but not for ever. */
#include "recorder/looks/schedule.h"

#include "recorder/heap/peak.h"
#include "recorder/heap/trends.h"
#include "recorder/looks/idle.h"
#include "recorder/looks/snapshot.h"
#include "recorder/looks/watch.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"

enum {
   /* Growth by the first is worth a snapshot that is affordable, and by the second worth any. */
   GROWTH_PERCENT = 50,
   LARGEST_GROWTH_PERCENT = 500,
   SMALLEST_GROWTH = 64 << 10,

   /* Once the heap is this far below its high point, that was probably the peak. It is worth a
    * snapshot if the heap is still this much larger than in any so far, or else by the second. */
   DECLINE_PERCENT = 2,
   GAIN_PERCENT = 4,
   COSTLY_GAIN_PERCENT = 25,

   /* A heap that has not grown for this share of the run is done loading. The run may well be ended
    * by a signal, so growth is then worth a snapshot, affordable or not. */
   PLATEAU_PERCENT = 10,

   FIRST_PERIOD = 20000, /* allocations */
   SNAPSHOTS_PER_PERIOD = 4,
   PERIODIC_LIMIT = 64,

   /* A census spends about as much on one object as the recorder does on five allocations. */
   ALLOCATIONS_PER_OBJECT = 40,
   FREE_OBJECTS = 16384,

   LARGEST_HEAP_TO_TRY = 16 << 20,
   MOST_TRIES = 3,

   LONGEST_WAIT = 200000,   /* allocations */
   LARGEST_WAIT = 32 << 20, /* bytes, beyond twice the heap when it fell due */

   /* Fewer allocations than any compile makes. */
   SHORT_POLL_INTERVAL = 32,
   VERIFY_INTERVAL = 61,
};

atomic_ulong schedule_stacks_verified, schedule_stacks_wrong;

/* Under state_lock. */
PER_RUN static uint64_t allocations, last_snapshot_at, due_since, due_at_bytes, highest_at_rest;
PER_RUN static uint64_t plateau_bytes, plateau_since;
PER_RUN static unsigned periodic_snapshots, tries;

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

/* A program is looked at while its heap is small, in case it is a compiler. */
static bool
needs_snapshots(void)
{
   return is_a_compiler() || (peak_live_bytes() <= LARGEST_HEAP_TO_TRY && tries < MOST_TRIES);
}

static uint64_t
percent_above(uint64_t value, int percent)
{
   return value + (int64_t)value / 100 * percent;
}

static bool
is_affordable(void)
{
   const uint64_t objects = snapshot_history.last_objects;
   return objects <= FREE_OBJECTS ||
          allocations - last_snapshot_at >= ALLOCATIONS_PER_OBJECT * objects;
}

static bool
has_gained(uint64_t live, int percent)
{
   return live >= percent_above(snapshot_history.largest_bytes, percent) + SMALLEST_GROWTH &&
          live > percent_above(snapshot_history.skipped_bytes, percent);
}

static bool
is_worth_a_peak(uint64_t live)
{
   return is_a_compiler() && !has_api() &&
          has_gained(live, is_affordable() ? GAIN_PERCENT : COSTLY_GAIN_PERCENT);
}

static bool
is_on_a_plateau(uint64_t live)
{
   if (live > percent_above(plateau_bytes, DECLINE_PERCENT)) {
      plateau_bytes = live;
      plateau_since = allocations;
   }
   return allocations > percent_above(plateau_since, PLATEAU_PERCENT) + FIRST_PERIOD;
}

static bool
growth_is_due(uint64_t live)
{
   const bool is_timely = is_on_a_plateau(live) || is_affordable();

   return has_gained(live, is_timely ? GROWTH_PERCENT : LARGEST_GROWTH_PERCENT) ||
          (is_worth_a_peak(live) && live <= percent_above(highest_at_rest, -DECLINE_PERCENT));
}

static void
take(enum snapshot_reason reason, bool at_rest)
{
   snapshot_take(reason, NULL, at_rest);
   due_since = last_snapshot_at = allocations;
   highest_at_rest = 0;
}

static bool
period_is_over(void)
{
   uint64_t since = allocations - last_snapshot_at;

   return periodic_snapshots < PERIODIC_LIMIT &&
          since >= (uint64_t)FIRST_PERIOD << periodic_snapshots / SNAPSHOTS_PER_PERIOD &&
          is_affordable();
}

/* Returns whether one is still waiting. */
static bool
take_if_due(bool at_rest, bool can_wait)
{
   const uint64_t live = peak_live_bytes();
   if (at_rest || !can_wait)
      highest_at_rest = live > highest_at_rest ? live : highest_at_rest;

   const bool grown = is_a_compiler() && growth_is_due(live);
   if (!grown && !period_is_over()) {
      due_since = allocations;
      due_at_bytes = live;
      /* Whether the heap is past its high point can only be told at rest. */
      return is_worth_a_peak(live);
   }
   if (!at_rest && can_wait && allocations - due_since < LONGEST_WAIT &&
       live < 2 * due_at_bytes + LARGEST_WAIT)
      return true;

   /* Until a census has shown which modules are the compiler, no stack seems to be inside it. */
   take(grown ? SNAPSHOT_GROWTH : SNAPSHOT_PERIODIC, at_rest && state_saw_ir);
   periodic_snapshots += !grown;
   tries++;
   return false;
}

/* What the thread's net bytes are once it has freed enough of the heap for a decline. */
static int64_t
net_at_decline(const struct thread *thread, uint64_t live)
{
   return thread->net - (int64_t)live / 100 * DECLINE_PERCENT - SMALLEST_GROWTH;
}

__attribute__((noinline)) void
schedule_poll(struct thread *thread, const struct allocation *allocation)
{
   const bool made_shader = watch_examine(thread, allocation);
   const bool prompted = thread->poll_countdown <= 0 || thread->calls.kept < thread->poll_depth;
   if (!settings.on || (!prompted && !made_shader))
      return;

   thread->poll_countdown = settings.verify ? VERIFY_INTERVAL : SCHEDULE_POLL_INTERVAL;
   thread->poll_depth = 0;
   if (settings.verify) {
      schedule_stacks_verified++;
      schedule_stacks_wrong +=
         !unwind_agrees_with_libgcc(&thread->unwinder, &thread->calls, allocation->caller);
   }

   if (has_api()) {
      thread->poll_below = INT64_MIN;
      return;
   }

   const unsigned entry = idle_entry_depth(thread);
   if ((allocation->resized && entry) || !lock_try(&state_lock)) {
      thread->poll_countdown = SHORT_POLL_INTERVAL;
      return;
   }

   if (!snapshot_has_profile())
      snapshot_begin_profile();
   allocations += thread->allocations - thread->allocations_reported;
   thread->allocations_reported = thread->allocations;

   /* Making a shader is a call of its own, even on a thread that never leaves the driver. */
   const bool at_rest = made_shader || idle_between_calls(thread);
   bool waiting = needs_snapshots() && take_if_due(at_rest, entry > 1);
   bool watching = watch_judge(at_rest);
   /* A teardown allocates too, now and then, so the mark does not sink with the heap. An API
    * tells of one by itself: see teardown.h. */
   const uint64_t live = peak_live_bytes();
   const int64_t mark = net_at_decline(thread, live);
   if (!is_worth_a_peak(live) || handles_all.count)
      thread->poll_below = INT64_MIN;
   else if (mark > thread->poll_below)
      thread->poll_below = mark;
   lock_release(&state_lock);

   if (at_rest && watching)
      thread->poll_countdown = SHORT_POLL_INTERVAL;
   else if (!at_rest && (waiting || watching))
      thread->poll_depth = entry ? entry - 1 : 0;
}

/* In the middle of a compile the schedule waits, unless the whole program is the compiler. */
void
schedule_before_decline(struct thread *thread, uintptr_t block)
{
   const bool at_rest = idle_between_calls(thread) || idle_only_freeing(thread);

   if ((!at_rest && idle_entry_depth(thread) > 1) || !lock_try(&state_lock)) {
      thread->poll_below = net_at_decline(thread, peak_live_bytes());
      return;
   }
   thread->poll_below = INT64_MIN;
   if (is_worth_a_peak(peak_live_bytes())) {
      __atomic_store_n(&thread->freeing_below, block, __ATOMIC_RELAXED);
      take(SNAPSHOT_DECLINE, at_rest && state_saw_ir);
   }
   lock_release(&state_lock);
}

void
schedule_before_exit(void)
{
   if (state_saw_ir && (has_gained(peak_live_bytes(), 0) || trends_show_new_growth()))
      take(SNAPSHOT_BEFORE_EXIT, true);
}
