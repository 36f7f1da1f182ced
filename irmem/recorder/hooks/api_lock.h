/* How a function of api.h that changes what all threads share begins and ends. */
#ifndef IRMEM_RECORDER_HOOKS_API_LOCK_H
#define IRMEM_RECORDER_HOOKS_API_LOCK_H

#include "recorder/heap/threads.h"
#include "recorder/state/state.h"

/* The calling thread, with state_lock, or NULL. */
static inline struct thread *
api_enter(bool is_wanted)
{
   struct thread *thread = is_wanted && state_is_recording() ? threads_enter() : NULL;

   if (thread)
      lock_take(&state_lock);
   return thread;
}

static inline void
api_leave(struct thread *thread, bool had_memory)
{
   lock_release(&state_lock);
   if (!had_memory)
      state_fail_for_memory();
   threads_leave(thread);
}

#endif
