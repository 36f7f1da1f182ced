#include "recorder/process/upkeep.h"

#include "recorder/api/spans.h"
#include "recorder/heap/events.h"
#include "recorder/heap/fold.h"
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
   SAMPLE_GROWTH_PERCENT = 5,
   SAMPLE_GROWTH_BYTES = 2 << 20,
   SAMPLE_MILLISECONDS = 500,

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
PER_RUN static struct mark_of_run sampled, copied;
PER_RUN static bool is_kept; /* by irmem-run, as of the last sample */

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
   if (is_kept)
      return has_grown(now.peak_bytes, copied.peak_bytes, SHARED_COPY_GROWTH_PERCENT, 0) &&
             ledger.header->last.resident_bytes >= SHARED_COPY_RESIDENT_BYTES;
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
write_copy(void *unused)
{
   (void)unused;
   profile_write_ledger(&snapshot_profile, false);
}

static void
do_what_is_due(struct mark_of_run now)
{
   if (!sampled.peak_bytes ||
       has_grown(now.peak_bytes, sampled.peak_bytes, SAMPLE_GROWTH_PERCENT, SAMPLE_GROWTH_BYTES) ||
       now.milliseconds >= sampled.milliseconds + SAMPLE_MILLISECONDS) {
      sampled = now;
      is_kept = ledger_is_kept();
      snapshot_with_world_stopped(sample, NULL);
   }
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
   if (now.peak_bytes >= SMALLEST_HEAP && state_is_recording())
      do_what_is_due(now);
}

/* With libralloc alone nothing wraps exit, but irmem is never inside malloc either. Handlers run
 * newest first, so irmem adds its own again whenever the peak has doubled. */
static void
stay_first_at_exit(void)
{
   PER_RUN static uint64_t peak_bytes;

   if (blocks_only_ralloc && fold_peak_bytes() > 2 * peak_bytes) {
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

void
upkeep_finish(bool has_stack)
{
   read_clock();
   events_lock();
   timeline_add_point(fold_totals());
   events_unlock();
   if (has_stack)
      snapshot_with_world_stopped(sample, NULL);
}
