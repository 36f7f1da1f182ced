#include "shared/base/lock.h"

#include "shared/base/system.h"

void
lock_pause(unsigned long turn)
{
   if (turn >= LOCK_FIRST_SLEEP)
      system_sleep(200000);
   else if (turn >= LOCK_FIRST_YIELD)
      system_yield();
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
