#include "record/lock.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void
lock_pause(unsigned long turn)
{
   int saved_errno = errno;

   if (turn >= LOCK_FIRST_SLEEP)
      syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, 200000}, NULL);
   else if (turn >= LOCK_FIRST_YIELD)
      sched_yield();
   errno = saved_errno;
}

void
lock_wait(struct lock *lock)
{
   for (unsigned long turn = 0;
        atomic_load_explicit(&lock->held, memory_order_relaxed) || !lock_try(lock); turn++) {
      if (turn >= LOCK_FIRST_YIELD)
         atomic_store(&lock->wanted, true);
      lock_pause(turn);
   }
   atomic_store_explicit(&lock->wanted, false, memory_order_relaxed);
}
