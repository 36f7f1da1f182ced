/* What the recorder keeps for each thread, so that threads that allocate share no counter.
 *
 * Each site belongs to one thread, whose lock guards its account. That thread takes the lock to
 * allocate, and whichever frees the block takes it too, unless it is the soloist of solo.h. A new
 * peak, a snapshot and a fork take the locks of all threads. Locks are taken in this order: the
 * loader's, the list of threads, the threads', tables_lock, memory_lock.
 */
#ifndef IRMEM_RECORDER_HEAP_THREADS_H
#define IRMEM_RECORDER_HEAP_THREADS_H

#include "recorder/api/spans.h"
#include "recorder/heap/costs.h"
#include "recorder/stacks/makers.h"
#include "recorder/stacks/regions.h"
#include "recorder/stacks/routes.h"
#include "recorder/stacks/unwind/unwind.h"

#include <sys/types.h>

/* A thread's part of the live heap. Only the sums over all threads mean anything: see peak.h. */
struct heap_share {
   int64_t bytes, ceiling;
   int64_t low, high;   /* of `bytes`, since the last point of the timeline */
   int64_t arena_bytes; /* what the blocks take up in glibc's heaps */
};

/* What every allocation reads comes first. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct thread {
   bool busy; /* inside irmem: what it allocates now, say in a signal handler, is not recorded */
   atomic_bool is_soloist, is_writing_alone;
   bool last_site_makes_no_shaders;
   uint32_t last_site;
   uint32_t number;    /* from 1 */
   uint32_t ledger_id; /* which its sites have: there is one for each name that it has had */
   struct heap_share share;
   int64_t net; /* bytes that it allocated, less bytes that it freed */
   uint64_t allocations, allocated_bytes;
   uint64_t others_allocations, others_allocated_bytes; /* as of when it was last alone */
   uintptr_t last_block;                                /* that it allocated */
   VECTOR(struct maker_use) makers;
   struct thread_costs costs;
   int64_t tick_countdown, tick_length; /* see recorder/process/ticks.h */

   /* See recorder/looks/sampling.h. It wants to hear of the allocation that takes `allocated_bytes`
    * to the first, which is the second unless a new maker has been met. */
   uint64_t sample_at_bytes, next_sample_bytes;
   uintptr_t sampled_block;

   /* The runtime wants to hear of an allocation when this reaches 0, and of any that shares fewer
    * than `poll_depth` outer frames with the one before. */
   int64_t poll_countdown;
   int64_t poll_below; /* and of a free that takes `net` below this */
   unsigned poll_depth;
   unsigned suspicions_seen, unloads_seen;
   uint32_t site_to_examine;
   uintptr_t block_to_examine; /* at its next allocation, when the program has filled it in */
   struct thread_spans spans;
   struct routes routes;
   struct open_regions regions;
   struct calls calls;

   struct lock lock;
   atomic_uint writes; /* that it has made under a lock */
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

struct thread *threads_by_number(uint32_t number);

/* Looks whether the calling thread has a new name. No lock may be held. */
void threads_note_name(struct thread *thread);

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
