/* A lock that costs one exchange to take and one store to give back. Unlike a pthread mutex it
 * makes no call when free, and can be released in a forked child. */
#ifndef IRMEM_SHARED_BASE_LOCK_H
#define IRMEM_SHARED_BASE_LOCK_H

#include "shared/base/assert.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct lock {
   atomic_bool held;
   atomic_bool wanted;       /* someone is waiting for it */
   bool blocks_signals;      /* while it is held, which costs two system calls */
   _Atomic pthread_t holder; /* for assertions alone */
};

/* Most holders are done in nanoseconds, but a snapshot can take a second. */
enum {
   LOCK_FIRST_YIELD = 2000,
   LOCK_FIRST_SLEEP = LOCK_FIRST_YIELD + 50
};

/* These keep errno, and are no cancellation points. A pause is longer in a later turn of a wait. */
void lock_pause(unsigned long turn);
void lock_wait(struct lock *lock);

/* No signal handler runs in between, so none can wait for a thread that needs the caller's locks.
 * Pairs can overlap, and only the outermost makes system calls. They keep errno. */
void lock_block_signals(void);
void lock_restore_signals(void);

/* Whether the calling thread is between those two. */
bool lock_has_blocked_signals(void);

/* For use in ASSERT(). */
static inline bool
lock_is_mine(const struct lock *lock)
{
   return lock->holder == pthread_self();
}

static inline bool
lock_try(struct lock *lock)
{
   if (lock->blocks_signals)
      lock_block_signals();

   const bool taken = !atomic_exchange(&lock->held, true);
   if (!taken && lock->blocks_signals)
      lock_restore_signals();
   if (IRMEM_CHECKED && taken)
      lock->holder = pthread_self();
   return taken;
}

static inline void
lock_take(struct lock *lock)
{
   ASSERT(!lock_is_mine(lock));
   if (unlikely(!lock_try(lock)))
      lock_wait(lock);
}

static inline void
lock_release(struct lock *lock)
{
   ASSERT(lock_is_mine(lock));
   if (IRMEM_CHECKED)
      lock->holder = 0;
   atomic_store_explicit(&lock->held, false, memory_order_release);
   if (lock->blocks_signals)
      lock_restore_signals();
}

#endif
