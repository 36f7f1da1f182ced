#include "recorder/state/side_stack.h"

#include "recorder/state/processor.h"
#include "recorder/state/state.h"

#include <errno.h>
#include <pthread.h>

enum {
   /* The program's own trace functions run there too. */
   STACK_SIZE = sizeof(void *) == 8 ? 2 << 20 : 512 << 10
};

/* It has no guard page: a garbage collector reads the variables of every library. */
static _Alignas(16) char stack[STACK_SIZE];
static uintptr_t program_frames; /* 0 while the stack is not in use */

__attribute__((noinline)) void
side_stack_run(void (*work)(void *data), void *data)
{
   ASSERT(lock_is_mine(&state_lock));
   if (program_frames) {
      work(data);
      return;
   }

   int saved_errno = errno, cancel_state;

   /* A handler that ran now and called exit, or waited for another thread, would hang. One of a
    * garbage collector's would take this stack for the thread's. */
   lock_block_signals();
   pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

   program_frames = (uintptr_t)__builtin_frame_address(0);
   processor_call_on_stack(work, data, stack + sizeof(stack));
   program_frames = 0;

   pthread_setcancelstate(cancel_state, NULL);
   lock_restore_signals();
   errno = saved_errno;
}

uintptr_t
side_stack_program_frames(void)
{
   return program_frames ? program_frames : (uintptr_t)__builtin_frame_address(0);
}
