#include "record/lock.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
   SPINS = 2000,
   YIELDS = 50
};

void
lock_wait(struct lock *lock)
{
   int saved_errno = errno;

   /* Most holders are done in nanoseconds, but a snapshot can take a second. */
   for (unsigned long turn = 0;; turn++) {
      if (!atomic_load_explicit(&lock->held, memory_order_relaxed) && lock_try(lock))
         break;
      if (turn < SPINS)
         continue;
      atomic_store(&lock->wanted, true);
      if (turn < SPINS + YIELDS)
         sched_yield();
      else
         syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, 200000}, NULL);
   }
   atomic_store_explicit(&lock->wanted, false, memory_order_relaxed);
   errno = saved_errno;
}
