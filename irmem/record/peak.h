/* The exact peak of the heap, without a counter that all threads write.
 *
 * The room between the live heap and its peak is shared out among the threads as credit, which is
 * how far a thread's `net` is below its `ceiling`. A thread that runs out takes credit from the
 * others, and only when they have none left has the heap reached a new peak. So
 *
 *    live bytes = peak - the sum of all credit
 *
 * Only its own thread writes `net`, which therefore needs no atomic instruction.
 */
#ifndef IRMEM_RECORD_PEAK_H
#define IRMEM_RECORD_PEAK_H

#include "record/threads.h"

extern _Atomic uint64_t peak_bytes;

/* For a thread whose solo begins, so that it need never ask the others. */
void peak_take_all_credit(struct thread *thread);

/* These are for between solo_open() and solo_close(). */
void peak_settle_debt(struct thread *thread);

static inline void
peak_count(struct thread *thread, int64_t bytes)
{
   __atomic_store_n(&thread->net, thread->net + bytes, __ATOMIC_RELAXED);
}

/* For a debt that no other thread has credit for. */
static inline void
peak_raise(int64_t debt)
{
   const uint64_t peak = atomic_load_explicit(&peak_bytes, memory_order_relaxed);
   atomic_store_explicit(&peak_bytes, peak + debt, memory_order_relaxed);
}

/* Follows peak_count() of an allocation. Unless the thread is alone, a full barrier has to lie
 * between the two: another may be lowering the ceiling, and one of them must see the other. */
static inline void
peak_cover(struct thread *thread, bool alone)
{
   const int64_t debt = thread->net - thread->ceiling;

   if (likely(debt <= 0))
      return;
   if (alone) {
      peak_raise(debt);
      atomic_store_explicit(&thread->ceiling, thread->net, memory_order_relaxed);
   } else {
      peak_settle_debt(thread);
   }
}

/* Exact while threads are stopped, and close otherwise. */
uint64_t peak_live_bytes(void);

#endif
