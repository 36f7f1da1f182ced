#include "shared/base/lock.h"

#include "shared/base/system.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's set of signals is far smaller than libc's, and room of this kind is scarce. */
static _Thread_local struct {
   uint64_t mask_before;
   unsigned depth;
} blocked __attribute__((tls_model("initial-exec")));

/* A sandbox may answer system calls through SIGSYS, and the two signals after it are libc's own. */
void
lock_block_signals(void)
{
   static const uint64_t mask = ~(UINT64_C(7) << (SIGSYS - 1));

   if (!blocked.depth)
      syscall(SYS_rt_sigprocmask, SIG_BLOCK, &mask, &blocked.mask_before, sizeof(mask));
   blocked.depth++;
}

void
lock_restore_signals(void)
{
   if (!--blocked.depth)
      syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked.mask_before, NULL, sizeof(uint64_t));
}

bool
lock_has_blocked_signals(void)
{
   return blocked.depth;
}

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
