#include "recorder/heap/events.h"

#include "recorder/heap/fold.h"
#include "recorder/heap/timeline.h"

enum {
   BATCH_WORK = LEDGER_RING_EVENTS / 2
};

struct events_turn events_turn;

static struct lock fold_lock = {.blocks_signals = true};
static atomic_bool is_abandoned;

static bool
try_lock(void)
{
   if (atomic_load_explicit(&fold_lock.held, memory_order_relaxed) || !lock_try(&fold_lock))
      return false;
   if (!is_abandoned)
      fold_all(atomic_fetch_add(&events_turn.number, 1));
   return true;
}

void
events_lock(void)
{
   ASSERT(!lock_is_mine(&fold_lock) && !lock_is_mine(&tables_lock));
   for (unsigned long turn = 0; !try_lock(); turn++)
      lock_pause(turn);
}

void
events_unlock(void)
{
   lock_release(&fold_lock);
}

void
events_catch_up(void)
{
   events_lock();
   events_unlock();
}

bool
events_are_locked(void)
{
   return lock_is_mine(&fold_lock);
}

static uint32_t
count_unfolded(const struct thread *thread)
{
   return atomic_load_explicit(&thread->stream->written, memory_order_relaxed) -
          atomic_load_explicit(&thread->stream->folded, memory_order_acquire);
}

/* Folds, unless another thread is at it and the ring has room. Returns the work until the next
 * time. Each event is at least one unit of work, so the ring cannot overflow by then. */
static int64_t
make_room(struct thread *thread)
{
   int64_t work = BATCH_WORK;

   for (unsigned long turn = 0;; turn++) {
      if (try_lock()) {
         /* Early in a run, the timeline's points are closer than that. */
         if (timeline_stretch.work_left > 0 && timeline_stretch.work_left < work)
            work = timeline_stretch.work_left;
         events_unlock();
      }
      const int64_t room = (int64_t)LEDGER_RING_EVENTS - count_unfolded(thread);
      if (room > 0 || is_abandoned)
         return room < work ? room : work;
      lock_pause(turn);
   }
}

__attribute__((noinline)) void
events_after_append(struct thread *thread, bool is_free)
{
   if (threads_must_wait(is_free))
      threads_wait(thread, is_free);
   if (thread->work_until_fold <= 0) {
      thread->work_until_upkeep -= thread->batch_work - thread->work_until_fold;
      thread->work_until_fold = thread->batch_work = make_room(thread);
   }
}

void
events_abandon(void)
{
   is_abandoned = true;
   fold_lock.held = false;
   threads_hold = THREADS_RUN;
   ledger_drop_events();
}

bool
events_add_stream(struct thread *thread)
{
   const uint32_t id = ledger.streams.count + 1;

   while (ledger.events.count + 1 < ledger_ring_start(id + 1)) {
      if (!ledger_add(&ledger.events, &(struct event){0}))
         return false;
   }
   if (!ledger_add(&ledger.streams, &(struct event_stream){0}))
      return false;

   thread->number = id;
   thread->turn = events_turn.number - 1;
   thread->ring = pool_item(&ledger.events, ledger_ring_start(id), sizeof(struct event));
   thread->stream = pool_item(&ledger.streams, id, sizeof(struct event_stream));
   thread->cursor = (struct fold_cursor){.stream = thread->stream, .ring = thread->ring};
   return true;
}
