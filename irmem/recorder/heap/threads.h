/* What the recorder keeps for each thread, and how one thread holds up the others.
 *
 * Locks are taken in this order: state_lock, the list of threads, the threads', events_lock(),
 * tables_lock, memory_lock.
 */
#ifndef IRMEM_RECORDER_HEAP_THREADS_H
#define IRMEM_RECORDER_HEAP_THREADS_H

#include "recorder/heap/costs.h"
#include "recorder/heap/regions.h"
#include "recorder/stacks/site_groups.h"
#include "recorder/stacks/stack_cache.h"
#include "recorder/stacks/unwind/unwind.h"
#include "shared/ledger/fold.h"

#include <sys/types.h>

/* What recorder/api/spans.h keeps for each thread. */
struct thread_spans {
   struct span *_Atomic current;
   struct span *spare;
   atomic_uint turn; /* odd from a span's start, or the delete before it, until it is handed in */

   struct handle *context; /* that is current */
   struct handle *latest_link;
   const void *_Atomic queue; /* that its job is from; see jobs.h */
   struct handle *batched;    /* the program of its draws since it last queued a batch of them */
   bool has_mixed_batch;
};

/* What every allocation reads comes first. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct thread {
   bool busy; /* inside irmem: what it allocates now, say in a signal handler, is not recorded */
   uint8_t event_flags;             /* EVENT_IN_SPAN or 0 */
   bool last_site_makes_no_shaders; /* a copy of that site's flag */
   uint32_t last_site;              /* of its latest allocation */
   uint32_t turn;                   /* of its latest event */
   uint32_t ledger_id; /* which its sites have: there is one for each name that it has had */
   struct event *ring;
   struct event_stream *stream;
   int64_t work_until_fold;   /* see events.h */
   int64_t work_until_upkeep; /* see recorder/process/upkeep.h */
   int64_t net;               /* bytes that it allocated, less bytes that it freed */
   int64_t arena_bytes;       /* the same, by what the blocks take up in glibc's heaps */
   uint64_t allocations, allocated_bytes;

   /* For recorder/looks/sampling.h. */
   uint64_t next_sample_bytes; /* the `allocated_bytes` at which its next block is sampled */
   uint64_t sample_at_bytes;   /* the same, or 0 if sampling is to hear of its very next block */
   uintptr_t sampled_block;    /* which is looked at before it is freed */

   /* For recorder/looks/policy.h. */
   int64_t poll_countdown;     /* in work, until the policy is polled */
   int64_t poll_below;         /* a free that takes `net` below this polls it too */
   unsigned poll_depth;        /* and so does a stack that keeps fewer outer frames than this */
   uint32_t site_to_examine;   /* of the following */
   uintptr_t block_to_examine; /* for being a shader, once the program has filled it in */

   unsigned suspicions_seen, unloads_seen; /* as recorder/stacks/modules.h counts them */
   struct thread_spans spans;
   struct stack_cache stack_cache;
   struct open_regions regions;
   struct calls calls;

   struct lock lock; /* held while it changes carvings, regions or the journal */
   uint64_t allocations_at_snapshot;
   atomic_uint scopes;      /* see journal.h */
   uintptr_t freeing_below; /* a block of the ralloc tree that it is freeing */
   pid_t id;
   int64_t batch_work; /* what `work_until_fold` started from */
   unsigned upkeep_count;
   struct thread *next;
   struct map retagged_sites;

   /* The fold writes these, on whichever thread. */
   _Alignas(64) struct fold_cursor cursor;
   uint32_t number; /* from 1; also that of its stream */
   int64_t folded_net;
   struct thread_costs costs;

   _Alignas(64) struct unwinder unwinder;
};

/* A thread's figures change until it has appended its event, so others read them while it writes.
 */
#define FIGURE_GET(figure) __atomic_load_n(&(figure), __ATOMIC_RELAXED)
#define FIGURE_SET(figure, value) __atomic_store_n(&(figure), value, __ATOMIC_RELAXED)
#define FIGURE_ADD(figure, change) FIGURE_SET(figure, (figure) + (change))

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

/* For the calling thread: see `turn` in struct thread_spans. */
static inline void
threads_begin_turn(struct thread *thread)
{
   atomic_store_explicit(&thread->spans.turn, thread->spans.turn | 1, memory_order_relaxed);
}

static inline void
threads_end_turn(struct thread *thread)
{
   atomic_store_explicit(&thread->spans.turn, (thread->spans.turn | 1) + 1, memory_order_relaxed);
}

/* Looks whether the calling thread has a new name. No lock may be held. */
void threads_note_name(struct thread *thread);

/* Marks the calling thread as busy. NULL if it already is, or if there is no memory for it. */
static inline struct thread *
threads_enter(void)
{
   struct thread *thread;

   /* In a child that a signal handler has forked just now, the state is no longer the thread's. */
   do {
      thread = threads_self;
      if (unlikely(!thread) && !(thread = threads_adopt()))
         return NULL;
      if (unlikely(thread->busy))
         return NULL;
      thread->busy = true;
      atomic_signal_fence(memory_order_seq_cst);
   } while (unlikely(thread != threads_self));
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
   thread->stack_cache.last = 0;
}

bool threads_is_alive(const struct thread *thread);

/* Until threads_release_frees(), no recorded block goes back to malloc: another thread that frees
 * waits. Those that only allocate run on, and the contents of blocks can still change. The map of
 * blocks has all that were allocated before the call. The caller may go on to take tables_lock. */
void threads_hold_frees(void);
void threads_release_frees(void);

/* The same, but other threads also wait after their next allocation, and the ledger and the map of
 * blocks stand still. This takes events_lock() and tables_lock. */
void threads_stop(void);
void threads_resume(void);

enum threads_hold {
   THREADS_RUN,
   THREADS_FREES_HELD,
   THREADS_STOPPED
};

extern _Atomic enum threads_hold threads_hold;

static inline bool
threads_must_wait(bool is_freeing)
{
   return is_freeing ? threads_hold != THREADS_RUN
                     : atomic_load_explicit(&threads_hold, memory_order_relaxed) == THREADS_STOPPED;
}

void threads_wait(struct thread *thread, bool is_freeing);

/* For use in ASSERT(). */
bool threads_are_stopped(void);

/* In a forked child, before threads_resume(). */
void threads_after_fork(void);

#endif
