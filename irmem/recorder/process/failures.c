#include "recorder/process/failures.h"

#include "recorder/heap/recorder.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"
#include "recorder/write/process.h"

#include <errno.h>

enum {
   MOST_STACKS = 16,
   MOST_SLEEPS = 10000
};

/* Under state_lock. */
PER_RUN static uint32_t stacks[MOST_STACKS];
PER_RUN static unsigned stack_count;

static void
write_newest(void *data)
{
   struct profile_failure *failure = data;
   const uint32_t samples = ledger.samples.count;

   process_sample();
   failure->stack = stacks[stack_count - 1];
   failure->sample = ledger.samples.count > samples ? ledger.samples.count : 0;
   profile_write_failure(&snapshot_profile, failure);
}

static bool
add_if_new(struct calls *calls)
{
   lock_take(&tables_lock);
   const uint32_t stack = calls_intern(calls);
   lock_release(&tables_lock);

   for (unsigned i = 0; i < stack_count; i++) {
      if (stacks[i] == stack)
         return false;
   }
   if (stack_count == MOST_STACKS)
      return false;
   stacks[stack_count++] = stack;
   return true;
}

/* Not for ever: its holder may be waiting for the loader's lock, which this thread may have. */
static bool
wait_for_state_lock(void)
{
   for (unsigned long turn = 0; turn < LOCK_FIRST_SLEEP + MOST_SLEEPS; turn++) {
      if (lock_try(&state_lock))
         return true;
      lock_pause(turn);
   }
   return false;
}

static void
note(struct profile_failure failure, const struct caller *caller)
{
   /* EINVAL is for a wrong alignment. */
   const int error = errno;
   struct thread *thread =
      error != EINVAL && settings.on && state_is_recording() ? threads_enter() : NULL;
   if (!thread)
      return;

   if (recorder_capture(thread, caller) && wait_for_state_lock()) {
      snapshot_begin_profile();
      if (state_is_recording() && add_if_new(&thread->calls))
         snapshot_with_world_stopped(write_newest, &failure);
      lock_release(&state_lock);
   }
   threads_leave(thread);
   errno = error;
}

__attribute__((noinline, cold)) void
failures_note(size_t size, const struct caller *caller)
{
   note((struct profile_failure){.bytes = size}, caller);
}

void
failures_note_mapping(size_t size, const struct caller *caller)
{
   note((struct profile_failure){.bytes = size, .is_mapping = true}, caller);
}
