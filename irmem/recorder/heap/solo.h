/* Lets a thread do without atomic instructions while no other is allocating, as in most of a
 * replay. They are a fifth of the cost of an allocation.
 *
 * The soloist only raises a flag while it writes. Any other thread that is to write takes a
 * lock as ever, and then ends the solo: the kernel puts a memory barrier into all running threads,
 * after which the flag can be believed.
 */
#ifndef IRMEM_RECORDER_HEAP_SOLO_H
#define IRMEM_RECORDER_HEAP_SOLO_H

#include "recorder/heap/threads.h"

/* Call this early: it takes milliseconds once there are other threads. */
void solo_allow(void);

/* For a thread that is not alone, to take and give back its own lock or another's. */
void solo_lock(struct thread *owner);
void solo_unlock(struct thread *thread, struct thread *owner);

/* Stands in for taking the thread's lock, and has to wherever the map of blocks or the peak is
 * written. Returns whether the thread is alone until it calls solo_close(). */
static inline bool
solo_open(struct thread *thread)
{
   atomic_store_explicit(&thread->is_writing_alone, true, memory_order_relaxed);
   atomic_signal_fence(memory_order_seq_cst);
   if (likely(atomic_load_explicit(&thread->is_soloist, memory_order_relaxed)))
      return true;

   atomic_store_explicit(&thread->is_writing_alone, false, memory_order_release);
   solo_lock(thread);
   return false;
}

static inline void
solo_close(struct thread *thread, bool alone)
{
   if (likely(alone))
      atomic_store_explicit(&thread->is_writing_alone, false, memory_order_release);
   else
      solo_unlock(thread, thread);
}

/* Ends another thread's solo. None can begin while the caller holds a thread's lock. Keeps errno.
 */
void solo_end(void);

void solo_after_fork(void);

#endif
