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

/* These three are for between solo_open() and solo_close(). */
void peak_settle_debt(struct thread *thread, bool alone);

static inline int64_t
peak_add_credit(struct thread *thread, int64_t amount, bool alone)
{
   if (!alone)
      return atomic_fetch_add_explicit(&thread->credit, amount, memory_order_relaxed) + amount;

   const int64_t credit = atomic_load_explicit(&thread->credit, memory_order_relaxed) + amount;
   atomic_store_explicit(&thread->credit, credit, memory_order_relaxed);
   return credit;
}

static inline void
peak_allocate(struct thread *thread, size_t size, bool alone)
{
   if (unlikely(peak_add_credit(thread, -(int64_t)size, alone) < 0))
      peak_settle_debt(thread, alone);
}

/* Exact while threads are stopped, and close otherwise. */
uint64_t peak_live_bytes(void);

#endif
