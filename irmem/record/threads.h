/* What the recorder keeps for each thread, so that threads that allocate share no cache line.
 *
 * A thread changes the books only under its own lock, which nobody else wants until a snapshot or
 * a fork takes them all, or else as the soloist of solo.h. Locks are taken in this order: the
 * loader's, the list of threads, the threads', the peak's, tables_lock, memory_lock.
 */
#ifndef IRMEM_RECORD_THREADS_H
#define IRMEM_RECORD_THREADS_H

#include "record/regions.h"
#include "record/routes.h"
#include "record/unwind/unwind.h"

#include <sys/types.h>

/* What every allocation reads comes first. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct thread {
   bool busy; /* inside irmem: what it allocates now, say in a signal handler, is not recorded */
   atomic_bool is_soloist, is_writing_alone;
   bool last_site_makes_no_shaders;
   uint32_t last_site;
   _Atomic int64_t ceiling; /* see peak.h */
   int64_t net;             /* bytes that it allocated, less bytes that it freed */
   uint64_t allocations, allocated_bytes;

   /* The runtime wants to hear of an allocation when this reaches 0, and of any that shares fewer
    * than `poll_depth` outer frames with the one before. */
   int64_t poll_countdown;
   int64_t poll_below; /* and of a free that takes `net` below this */
   unsigned poll_depth;
   unsigned suspicions_seen, unloads_seen;
   uint32_t site_to_examine;
   uintptr_t block_to_examine; /* at its next allocation, when the program has filled it in */
   struct routes routes;
   struct open_regions regions;
   struct calls calls;

   struct lock lock;
   atomic_uint writes; /* under the lock, in solo_lock() */
   unsigned writes_of_others;
   uint64_t allocations_reported, allocations_at_snapshot;
   atomic_uint scopes;      /* see journal.h */
   uintptr_t freeing_below; /* a block of the ralloc tree that it is freeing */
   pid_t id;
   struct thread *next;
   struct map retagged_sites;
   _Alignas(64) struct unwinder unwinder;
};

/* Every state ever made. A state is never freed, but is handed on once its thread has ended. */
extern struct thread *_Atomic threads_all;
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define threads_foreach(item) for (struct thread *item = threads_all; item; item = item->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Initial-exec, because the other models can call malloc. One pointer fits into the room that the
 * loader keeps for libraries opened later. */
extern _Thread_local struct thread *threads_self __attribute__((tls_model("initial-exec")));

struct thread *threads_adopt(void);

/* Marks the calling thread as busy. NULL if it already is, or if there is no memory for it. */
static inline struct thread *
threads_enter(void)
{
   struct thread *thread = threads_self;
   if (unlikely(!thread) && !(thread = threads_adopt()))
      return NULL;
   if (unlikely(thread->busy))
      return NULL;
   thread->busy = true;
   atomic_signal_fence(memory_order_seq_cst);
   return thread;
}

static inline void
threads_leave(struct thread *thread)
{
   atomic_signal_fence(memory_order_seq_cst);
   thread->busy = false;
}

/* Ends every call, so that its peak counts. The thread must not be allocating. */
static inline void
threads_end_calls(struct thread *thread)
{
   calls_end(&thread->calls, 0);
   thread->routes.last = 0;
}

bool threads_is_alive(const struct thread *thread);

/* Takes the lock of every thread. The others run on until they next allocate or free: recorded
 * blocks stay mapped, but their contents can still change. */
void threads_hold_all(void);
void threads_release_all(void);

/* The same, with tables_lock. */
void threads_stop(void);
void threads_resume(void);

/* For use in ASSERT(). */
bool threads_are_stopped(void);

/* In a forked child, before threads_resume(). */
void threads_after_fork(void);

#endif
