#include "recorder/process/upkeep.h"

#include "recorder/api/spans.h"
#include "recorder/heap/events.h"
#include "recorder/heap/fold.h"
#include "recorder/heap/mapped.h"
#include "recorder/heap/timeline.h"
#include "recorder/looks/snapshot.h"
#include "recorder/process/lifecycle.h"
#include "recorder/process/wine.h"
#include "recorder/state/settings.h"
#include "recorder/state/side_stack.h"
#include "recorder/state/state.h"
#include "recorder/write/address_space.h"
#include "recorder/write/process.h"

#include <stdlib.h>

enum {
   /* A new thread is looked at sooner, since it may be about to get its name. */
   FIRST_COUNTDOWN = 512,
   LONGEST_COUNTDOWN = 8192,

   /* A process whose heap stays below this is looked at only as it ends. */
   SMALLEST_HEAP = 64 << 10,

   /* The kernel is asked for the process's size after such a change in its memory, or such a time.
    */
   CHECK_PERCENT = 4,
   CHECK_BYTES = 1 << 20,
   CHECK_MILLISECONDS = 100,

   /* A sample costs more the larger the process is, so samples come at geometric steps. Those that
    * go by time take about a two-hundredth of it. */
   SAMPLE_GROWTH_PERCENT = 60,
   SAMPLE_GROWTH_BYTES = 8 << 20,
   SAMPLE_HIGH_POINT_PERCENT = 8,
   SAMPLE_LOOSER_PERCENT = 25,
   SAMPLE_MILLISECONDS = 500,
   SAMPLE_BYTES_PER_MILLISECOND = 250 << 10,
   SAMPLE_TIME_PART = 32, /* of the run so far */

   /* Each copy adds to the profile, so they come at geometric steps. irmem-run needs none unless it
    * is killed too, along with its helper. */
   COPY_GROWTH_PERCENT = 20,
   COPY_GROWTH_BYTES = 256 << 10,
   SHARED_COPY_GROWTH_PERCENT = 100,
   SHARED_COPY_RESIDENT_BYTES = 1 << 30,
   COPY_FIRST_MILLISECONDS = 1000,

   /* A profile with any records is kept after an exec, and a launcher's is not worth that. */
   CODE_SMALLEST_HEAP = 1 << 20,
   CODE_GROWTH_PERCENT = 50,
};

struct mark_of_run {
   uint64_t peak_bytes, milliseconds;
};

/* Under state_lock. */
PER_RUN static uint64_t start_nanoseconds;
PER_RUN static struct mark_of_run copied;
PER_RUN static struct {
   uint64_t bytes, milliseconds; /* the first is of the heap and mapped memory together */
   struct memory_amount size;
} checked;
PER_RUN static struct memory_amount most_sampled;

static struct mark_of_run
read_clock(void)
{
   const uint64_t now = system_nanoseconds();

   start_nanoseconds = start_nanoseconds ? start_nanoseconds : now;
   events_lock();
   ledger.header->milliseconds = (now - start_nanoseconds) / 1000000;
   events_unlock();
   return (struct mark_of_run){fold_peak_bytes(), ledger.header->milliseconds};
}

static bool
has_grown(uint64_t now, uint64_t then, unsigned percent, uint64_t bytes)
{
   return now >= then + then * percent / 100 + bytes;
}

static bool
copy_is_due(struct mark_of_run now)
{
   if (ledger_is_kept())
      return has_grown(now.peak_bytes, copied.peak_bytes, SHARED_COPY_GROWTH_PERCENT, 0) &&
             checked.size.resident_bytes >= SHARED_COPY_RESIDENT_BYTES;
   return has_grown(now.peak_bytes, copied.peak_bytes, COPY_GROWTH_PERCENT, COPY_GROWTH_BYTES) ||
          now.milliseconds >= 2 * copied.milliseconds + COPY_FIRST_MILLISECONDS;
}

static void
sample(void *unused)
{
   (void)unused;
   process_sample();
}

static void
sample_if_changed(void *unused)
{
   (void)unused;
   process_sample_if_changed();
}

static void
write_copy(void *unused)
{
   (void)unused;
   profile_write_ledger(&snapshot_profile, false);
}

/* Whether malloc could now hold clearly more free memory than in any sample. */
static bool
could_be_looser(const struct process_sample *last)
{
   const struct process_sample *loosest =
      ledger_get(&ledger, samples, ledger.header->process.loosest);
   const int64_t estimate = last->parts[MEMORY_MALLOC_FREE].resident_bytes + last->heap_bytes -
                            (int64_t)fold_live_bytes() + checked.size.resident_bytes -
                            last->all.resident_bytes;

   return estimate > 0 && has_grown(estimate, loosest->parts[MEMORY_MALLOC_FREE].resident_bytes,
                                    SAMPLE_LOOSER_PERCENT, NOTABLE_FREE_BYTES);
}

/* A process that is about to shrink is at a high point, for which a small gain is enough. */
static bool
sample_is_due(uint64_t milliseconds, bool is_shrinking)
{
   const struct process_sample *last = ledger_get(&ledger, samples, ledger.samples.count);
   const unsigned percent = is_shrinking ? SAMPLE_HIGH_POINT_PERCENT : SAMPLE_GROWTH_PERCENT;
   const uint64_t interval = SAMPLE_MILLISECONDS + milliseconds / SAMPLE_TIME_PART +
                             checked.size.resident_bytes / SAMPLE_BYTES_PER_MILLISECOND;

   if (!most_sampled.bytes ||
       has_grown(checked.size.resident_bytes, most_sampled.resident_bytes, percent,
                 is_shrinking ? CHECK_BYTES : SAMPLE_GROWTH_BYTES) ||
       (sizeof(void *) == 4 && has_grown(checked.size.bytes, most_sampled.bytes, percent, 0)))
      return true;
   return !is_shrinking && (could_be_looser(last) || milliseconds >= last->milliseconds + interval);
}

static void
note_sampled(struct memory_amount size)
{
   if (size.bytes > most_sampled.bytes)
      most_sampled.bytes = size.bytes;
   if (size.resident_bytes > most_sampled.resident_bytes)
      most_sampled.resident_bytes = size.resident_bytes;
}

/* `released` is how much the program is about to give back. */
static void
sample_if_due(uint64_t milliseconds, uint64_t released)
{
   const uint64_t bytes = fold_live_bytes() + mapped_bytes;
   const bool is_shrinking =
      has_grown(checked.bytes + released, bytes, CHECK_PERCENT, CHECK_BYTES) ||
      released > (uint64_t)checked.size.resident_bytes / 100 * CHECK_PERCENT;

   if (checked.bytes && !is_shrinking &&
       !has_grown(bytes, checked.bytes, CHECK_PERCENT, CHECK_BYTES) &&
       milliseconds < checked.milliseconds + CHECK_MILLISECONDS)
      return;
   checked.bytes = bytes;
   checked.milliseconds = milliseconds;
   checked.size = process_size();
   note_sampled(
      ((const struct process_sample *)ledger_get(&ledger, samples, ledger.samples.count))->all);
   if (checked.size.bytes && sample_is_due(milliseconds, is_shrinking)) {
      snapshot_with_world_stopped(sample, NULL);
      note_sampled(checked.size);
   }
}

static void
do_what_is_due(struct mark_of_run now)
{
   sample_if_due(now.milliseconds, 0);
   if (copy_is_due(now)) {
      copied = now;
      snapshot_with_world_stopped(write_copy, NULL);
   }

   /* irmem-run looks up symbols while the program runs. */
   lock_take(&tables_lock);
   if (now.peak_bytes >= CODE_SMALLEST_HEAP &&
       has_grown(ledger.frames.count, snapshot_profile.records.written.frames, CODE_GROWTH_PERCENT,
                 1))
      profile_write_code(&snapshot_profile);
   lock_release(&tables_lock);
   snapshot_fail_if_unwritten();
}

static void
do_upkeep(void *unused)
{
   (void)unused;
   snapshot_begin_profile();
   profile_publish_notes(&snapshot_profile);
   address_space_follow_heap();
   wine_hold_server();
   const struct mark_of_run now = read_clock();
   if (now.peak_bytes + mapped_bytes >= SMALLEST_HEAP && state_is_recording())
      do_what_is_due(now);
}

/* With libralloc alone nothing wraps exit, but irmem is never inside malloc either. Handlers run
 * newest first, so irmem adds its own again whenever the peak has doubled. */
static void
stay_first_at_exit(void)
{
   PER_RUN static uint64_t peak_bytes;

   if (state_only_ralloc && fold_peak_bytes() > 2 * peak_bytes) {
      peak_bytes = fold_peak_bytes();
      atexit(lifecycle_before_exit);
   }
}

__attribute__((noinline)) void
upkeep_run(struct thread *thread)
{
   const int64_t countdown = (int64_t)FIRST_COUNTDOWN << thread->upkeep_count;

   thread->upkeep_count += countdown < LONGEST_COUNTDOWN;
   thread->work_until_upkeep = countdown - 1;
   if (!settings.on || !state_is_recording())
      return;
   threads_note_name(thread);
   if (!costs_catch_up(thread))
      state_fail_for_memory();
   if (!lock_try(&state_lock))
      return;

   side_stack_run(do_upkeep, NULL);
   stay_first_at_exit();
   lock_release(&state_lock);
}

static void
sample_before_release(void *size)
{
   snapshot_begin_profile();
   sample_if_due(read_clock().milliseconds, *(const size_t *)size);
}

__attribute__((noinline)) void
upkeep_before_release(size_t size)
{
   if (settings.on && state_is_recording() && lock_try(&state_lock)) {
      side_stack_run(sample_before_release, &size);
      lock_release(&state_lock);
   }
}

void
upkeep_before_exit(void)
{
   if (most_sampled.bytes && !process_is_exiting) {
      read_clock();
      snapshot_with_world_stopped(sample_if_changed, NULL);
   }
   process_is_exiting = most_sampled.bytes;
}

void
upkeep_finish(bool has_stack)
{
   read_clock();
   events_lock();
   timeline_add_point(fold_totals());
   events_unlock();
   if (has_stack)
      snapshot_with_world_stopped(sample_if_changed, NULL);
}
