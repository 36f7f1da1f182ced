/* The exact peak of the heap, without a counter that all threads write.
 *
 * Each thread has a share of the live heap and a ceiling for it, and the ceilings add up to the
 * peak. A thread that would go through its ceiling holds all threads, and takes room from the
 * others. Only when they have none left has the heap reached a new peak. No other thread is then in
 * the middle of a change, so the accounts add up to it.
 */
#ifndef IRMEM_RECORDER_HEAP_PEAK_H
#define IRMEM_RECORDER_HEAP_PEAK_H

#include "recorder/heap/threads.h"

static inline bool
peak_has_room(const struct thread *thread, size_t size)
{
   return thread->share.bytes + (int64_t)size <= thread->share.ceiling;
}

/* Raises the thread's ceiling until it has room for `size`, or the others have none. All threads
 * must be held. */
void peak_gather_room(struct thread *thread, uint64_t size);

/* After an allocation by a thread that is alone, and has gathered room for it. */
static inline void
peak_cover(struct thread *thread)
{
   struct ledger_header *header = ledger.header;
   const int64_t excess = thread->share.bytes - thread->share.ceiling;
   if (likely(excess <= 0))
      return;

   thread->share.ceiling = thread->share.bytes;
   header->peak = (struct ledger_moment){thread->allocations + thread->others_allocations,
                                         thread->allocated_bytes + thread->others_allocated_bytes,
                                         header->milliseconds, header->peak.heap_bytes + excess};
   atomic_signal_fence(memory_order_seq_cst);
   header->peak_number++;
}

/* Exact while all threads are held, and close otherwise. */
uint64_t peak_live_bytes(void);

#endif
