/* A lock that costs one exchange to take and one store to give back. Unlike a pthread mutex it
 * makes no call when free, and can be released in a forked child. */
#ifndef IRMEM_RECORD_LOCK_H
#define IRMEM_RECORD_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

struct lock {
   atomic_bool held;
   atomic_bool wanted; /* someone is waiting for it */
};

/* Most holders are done in nanoseconds, but a snapshot can take a second. */
enum {
   LOCK_FIRST_YIELD = 2000,
   LOCK_FIRST_SLEEP = LOCK_FIRST_YIELD + 50
};

/* These keep errno, and are no cancellation points. A pause is longer in a later turn of a wait. */
void lock_pause(unsigned long turn);
void lock_wait(struct lock *lock);

static inline bool
lock_try(struct lock *lock)
{
   return !atomic_exchange(&lock->held, true);
}

static inline void
lock_take(struct lock *lock)
{
   if (unlikely(!lock_try(lock)))
      lock_wait(lock);
}

static inline void
lock_release(struct lock *lock)
{
   atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
