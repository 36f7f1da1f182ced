/* The stream of events: all that malloc and free do to the figures is to append to it.
 *
 * Each thread writes to its own ring in the ledger, and publishes an event with one store. So no
 * thread ever waits for another that a signal has interrupted there, or that a fork has left
 * behind. When its ring is half full, a thread folds the events of all threads (fold.h). It blocks
 * signals meanwhile, so that no handler runs while the fold's lock is held.
 *
 * The accounts, the peak and the map of live blocks thus lag behind the program, unless the caller
 * has just caught up.
 */
#ifndef IRMEM_RECORDER_HEAP_EVENTS_H
#define IRMEM_RECORDER_HEAP_EVENTS_H

#include "recorder/heap/threads.h"

enum {
   /* A call is one unit of work, and so is a KiB. */
   EVENTS_WORK_SHIFT = 10
};

/* The latest turn that was taken. It has a cache line to itself. */
extern struct events_turn {
   _Alignas(64) _Atomic uint32_t number;
} events_turn;

static inline int64_t
events_work(uint64_t size)
{
   return 1 + (int64_t)(size >> EVENTS_WORK_SHIFT);
}

/* The slow path of events_append(). */
void events_after_append(struct thread *thread, bool is_free);

/* The caller holds no lock. While no other thread appends, an allocation costs no atomic
 * instruction. A free costs one: either a thread that holds frees folds this event before it reads
 * any block, or this call sees the hold and waits for its end. */
__attribute__((always_inline)) static inline void
events_append(struct thread *thread, enum event_kind kind, uint64_t word, size_t size,
              uint32_t site)
{
   struct event_stream *stream = thread->stream;
   const uint32_t position = atomic_load_explicit(&stream->written, memory_order_relaxed);
   const bool is_free = kind == EVENT_FREE;

   if (unlikely(atomic_load_explicit(&events_turn.number, memory_order_acquire) != thread->turn))
      thread->turn = atomic_fetch_add(&events_turn.number, 1) + 1;
   thread->ring[position % LEDGER_RING_EVENTS] =
      (struct event){word | kind, size, site, thread->turn};
   if (is_free)
      atomic_store(&stream->written, position + 1);
   else
      atomic_store_explicit(&stream->written, position + 1, memory_order_release);

   thread->work_until_fold -= events_work(size);
   if (unlikely(thread->work_until_fold <= 0 || threads_must_wait(is_free)))
      events_after_append(thread, is_free);
}

/* Gives a new thread state its stream. Needs tables_lock. False when memory runs out. */
bool events_add_stream(struct thread *thread);

/* Folds all events so far, and lets no more be folded until events_unlock(). This lock is taken
 * after the threads' and before tables_lock. */
void events_lock(void);
void events_unlock(void);
void events_catch_up(void);

/* For use in ASSERT(). */
bool events_are_locked(void);

/* For a child that a signal handler has forked inside irmem. If the handler returns, the call that
 * it interrupted then neither writes to the parent's stream nor waits for a thread that is gone. */
void events_abandon(void);

#endif
