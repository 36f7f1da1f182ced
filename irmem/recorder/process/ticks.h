/* What is done now and then as the program allocates and frees: a look at the clock and at
 * the rest of the process, and a copy of the ledger in the profile. */
#ifndef IRMEM_RECORDER_PROCESS_TICKS_H
#define IRMEM_RECORDER_PROCESS_TICKS_H

#include "recorder/heap/threads.h"

void ticks_take(struct thread *thread);

/* After each allocation and free, with no lock held. */
static inline void
ticks_check(struct thread *thread)
{
   if (unlikely(thread->work_until_upkeep < 0))
      ticks_take(thread);
}

/* As the process ends. `has_stack` unless the stack may be a small one. Needs state_lock. */
void ticks_take_last(bool has_stack);

#endif
