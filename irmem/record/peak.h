/* The exact peak of the heap, without a counter that all threads write.
 *
 * The room between the live heap and its peak is shared out among the threads as credit: a free
 * adds to the thread's credit and an allocation draws on it. A thread that runs out takes credit
 * from the others, and only when they have none left has the heap reached a new peak. So
 *
 *    live bytes = peak - the sum of all credit
 */
#ifndef IRMEM_RECORD_PEAK_H
#define IRMEM_RECORD_PEAK_H

#include "record/threads.h"

extern _Atomic uint64_t peak_bytes;

void peak_settle_debt(struct thread *thread);

/* These two need the thread's lock. */
static inline void
peak_allocate(struct thread *thread, size_t size)
{
   int64_t before = atomic_fetch_sub_explicit(&thread->credit, (int64_t)size, memory_order_relaxed);
   if (unlikely(before < (int64_t)size))
      peak_settle_debt(thread);
}

static inline void
peak_free(struct thread *thread, size_t size)
{
   atomic_fetch_add_explicit(&thread->credit, (int64_t)size, memory_order_relaxed);
}

/* Exact while threads are stopped, and close otherwise. */
uint64_t peak_live_bytes(void);

#endif
