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

/* For a thread whose solo begins, so that it need never ask the others. */
void peak_take_all_credit(struct thread *thread);

/* These are for between solo_open() and solo_close(). */
void peak_settle_debt(struct thread *thread);

static inline int64_t
peak_add_credit(struct thread *thread, int64_t amount, bool alone)
{
   if (!alone)
      return atomic_fetch_add_explicit(&thread->credit, amount, memory_order_relaxed) + amount;

   const int64_t credit = atomic_load_explicit(&thread->credit, memory_order_relaxed) + amount;
   atomic_store_explicit(&thread->credit, credit, memory_order_relaxed);
   return credit;
}

/* For a thread with a debt that no other has credit for. */
static inline void
peak_raise(struct thread *thread, int64_t credit)
{
   const uint64_t peak = atomic_load_explicit(&peak_bytes, memory_order_relaxed);

   atomic_store_explicit(&peak_bytes, peak - credit, memory_order_relaxed);
   atomic_store_explicit(&thread->credit, 0, memory_order_relaxed);
}

static inline void
peak_allocate(struct thread *thread, size_t size, bool alone)
{
   const int64_t credit = peak_add_credit(thread, -(int64_t)size, alone);

   if (likely(credit >= 0))
      return;
   if (alone)
      peak_raise(thread, credit);
   else
      peak_settle_debt(thread);
}

/* Exact while threads are stopped, and close otherwise. */
uint64_t peak_live_bytes(void);

#endif
