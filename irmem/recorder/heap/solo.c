#include "recorder/heap/solo.h"

#include "recorder/heap/peak.h"
#include "shared/base/system.h"

#include <linux/membarrier.h>

/* A solo begins after this many writes with none by another thread, which pays for ending it. */
enum {
   QUIET_WRITES = 4096
};

static struct thread *_Atomic soloist;
static atomic_bool has_barrier;

void
solo_allow(void)
{
   has_barrier = !system_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void
solo_end(void)
{
   struct thread *thread = soloist;
   if (likely(!thread || thread == threads_self))
      return;

   thread->is_soloist = false;
   /* If the program has since forbidden itself the call, time has to do the barrier's work. */
   if (system_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
      lock_pause(LOCK_FIRST_SLEEP);
   for (unsigned long turn = 0; thread->is_writing_alone; turn++)
      lock_pause(turn);
   atomic_compare_exchange_strong(&soloist, &thread, NULL);
}

static bool
others_were_quiet(struct thread *thread)
{
   const unsigned before = thread->writes_of_others;

   thread->writes_of_others = 0;
   threads_foreach(other) {
      if (other != thread)
         thread->writes_of_others += atomic_load_explicit(&other->writes, memory_order_relaxed);
   }
   return thread->writes_of_others == before;
}

/* Another thread that comes to write takes a lock, and then sees the soloist. */
static void
try_to_begin(struct thread *thread)
{
   if (!has_barrier || !others_were_quiet(thread))
      return;

   threads_hold_all();
   peak_gather_room(thread, INT64_MAX);
   thread->is_soloist = true;
   soloist = thread;
   threads_release_all();
}

__attribute__((noinline)) void
solo_lock(struct thread *owner)
{
   lock_take(&owner->lock);
   if (unlikely(soloist))
      solo_end();
}

__attribute__((noinline)) void
solo_unlock(struct thread *thread, struct thread *owner)
{
   const unsigned writes = atomic_load_explicit(&thread->writes, memory_order_relaxed) + 1;

   lock_release(&owner->lock);
   atomic_store_explicit(&thread->writes, writes, memory_order_relaxed);
   if (unlikely(writes % QUIET_WRITES == 0))
      try_to_begin(thread);
}

void
solo_after_fork(void)
{
   threads_foreach(thread) {
      thread->is_soloist = false;
      thread->is_writing_alone = false;
   }
   soloist = NULL;
   solo_allow();
}
