/* What is done now and then as the program allocates and frees: a point of the timeline, a look at
 * the rest of the process, and a copy of the ledger in the profile. */
#ifndef IRMEM_RECORDER_PROCESS_TICKS_H
#define IRMEM_RECORDER_PROCESS_TICKS_H

#include "recorder/heap/threads.h"

enum {
   TICKS_BYTES_SHIFT = 10
};

void ticks_take(struct thread *thread);

/* After each allocation and free, with no lock held. A call is one unit of work, and so is a KiB.
 */
static inline void
ticks_count(struct thread *thread, size_t size)
{
   thread->tick_countdown -= 1 + (int64_t)(size >> TICKS_BYTES_SHIFT);
   if (unlikely(thread->tick_countdown < 0))
      ticks_take(thread);
}

/* As the process ends. `has_stack` unless the stack may be a small one. Needs state_lock. */
void ticks_take_last(bool has_stack);

#endif
