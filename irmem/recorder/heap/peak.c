#include "recorder/heap/peak.h"

/* At least half of another thread's room is taken, so that two do not pass small sums back and
 * forth.
 */
void
peak_gather_room(struct thread *thread, uint64_t size)
{
   thread->others_allocations = thread->others_allocated_bytes = 0;
   threads_foreach(other) {
      ASSERT(lock_is_mine(&other->lock));
      if (other == thread)
         continue;

      const uint64_t own = thread->share.ceiling - thread->share.bytes;
      const uint64_t room = other->share.ceiling - other->share.bytes;
      const uint64_t lacking = size > own ? size - own : 0;
      const uint64_t taken = !lacking             ? 0
                             : room <= lacking    ? room
                             : room / 2 > lacking ? room / 2
                                                  : lacking;
      other->share.ceiling -= (int64_t)taken;
      thread->share.ceiling += (int64_t)taken;
      thread->others_allocations += other->allocations;
      thread->others_allocated_bytes += other->allocated_bytes;
   }
}

uint64_t
peak_live_bytes(void)
{
   int64_t live = 0;

   threads_foreach(thread)
      live += __atomic_load_n(&thread->share.bytes, __ATOMIC_RELAXED);
   return live > 0 ? live : 0;
}
