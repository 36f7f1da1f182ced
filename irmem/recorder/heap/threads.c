#include "recorder/heap/threads.h"

#include "recorder/heap/events.h"
#include "shared/base/system.h"

/* How many states a new thread tries before it makes its own. */
enum {
   REUSE_ATTEMPTS = 32
};

/* Each name has sites of its own. Past this many, a state keeps the name that it has. */
enum {
   MOST_NAMES = 256
};

PER_RUN struct thread *_Atomic threads_all;
_Thread_local struct thread *threads_self;
_Atomic enum threads_hold threads_hold;

static _Thread_local bool adopting __attribute__((tls_model("initial-exec")));
static struct lock list_lock;
PER_RUN static struct thread *next_to_try;
PER_RUN static struct pool by_number;

struct thread *
threads_by_number(uint32_t number)
{
   return *(struct thread **)pool_item(&by_number, number, sizeof(struct thread *));
}

void
threads_note_name(struct thread *thread)
{
   struct ledger_thread entry = {0};

   system_thread_name(entry.name);
   if (thread->ledger_id &&
       !memcmp(&entry, pool_item(&ledger.threads, thread->ledger_id, sizeof(entry)), sizeof(entry)))
      return;

   lock_take(&tables_lock);
   const uint64_t key = hash_add(hash_text(entry.name), thread->number);
   const uint32_t id = thread->ledger_id && ledger.threads.count >= MOST_NAMES
                          ? map_get(&ledger.threads.ids, key)
                          : ledger_intern(&ledger.threads, key, &entry);
   lock_release(&tables_lock);
   if (id) {
      thread->ledger_id = id;
      stack_cache_clear(&thread->stack_cache);
   }
}

static struct thread *
make_state(void)
{
   struct thread *thread = memory_alloc(sizeof(*thread));
   if (!thread)
      return NULL;

   lock_take(&tables_lock);
   ledger_start();
   const bool is_listed = by_number.count == ledger.streams.count &&
                          pool_add(&by_number, &thread, sizeof(struct thread *)) &&
                          events_add_stream(thread);
   lock_release(&tables_lock);
   if (!is_listed)
      return NULL;

   unwind_adopt(&thread->unwinder);
   thread->next = threads_all;
   threads_all = thread;
   return thread;
}

/* Asking the kernel needs no thread-exit callback, after which libc would still call free. */
bool
threads_is_alive(const struct thread *thread)
{
   return thread->id && system_thread_exists(thread->id);
}

static struct thread *
find_abandoned(void)
{
   for (int i = 0; i < REUSE_ATTEMPTS && threads_all; i++) {
      struct thread *thread = next_to_try ? next_to_try : threads_all;
      next_to_try = thread->next;
      if (!thread->scopes && !threads_is_alive(thread))
         return thread;
   }
   return NULL;
}

__attribute__((noinline)) struct thread *
threads_adopt(void)
{
   if (adopting)
      return NULL;
   adopting = true;
   lock_take(&list_lock);

   struct thread *thread = find_abandoned();
   if (thread) {
      lock_take(&thread->lock);
      /* A thread that fork left behind may have been anywhere in the unwinder. */
      if (thread->busy)
         thread->calls.depth = thread->calls.group_count = 0;
      threads_end_calls(thread);
      regions_leave(thread, 0);
      costs_close(thread, COMPILE_ABANDONED);
      thread->spans =
         (struct thread_spans){.spare = thread->spans.spare, .turn = thread->spans.turn};
      threads_end_turn(thread);
      /* Its cached stacks would have words confirmed where there may be no stack any more. */
      if (unwind_adopt(&thread->unwinder))
         stack_cache_clear(&thread->stack_cache);
      thread->busy = false;
      lock_release(&thread->lock);
   } else {
      thread = make_state();
   }
   if (thread) {
      thread->id = system_thread_id();
      thread->poll_below = INT64_MIN;
      thread->work_until_upkeep = -1;
      thread->upkeep_count = 0;
      threads_note_name(thread);
      thread = thread->ledger_id ? thread : NULL;
   }

   lock_release(&list_lock);
   adopting = false;
   return threads_self = thread;
}

/* The hold is announced before the events are folded: see events_append(). */
static void
hold(enum threads_hold kind)
{
   lock_take(&list_lock);
   threads_foreach(thread)
      lock_take(&thread->lock);
   threads_hold = kind;
   events_lock();
}

void
threads_hold_frees(void)
{
   hold(THREADS_FREES_HELD);
   events_unlock();
}

void
threads_release_frees(void)
{
   threads_hold = THREADS_RUN;
   threads_foreach(thread)
      lock_release(&thread->lock);
   lock_release(&list_lock);
}

void
threads_stop(void)
{
   hold(THREADS_STOPPED);
   lock_take(&tables_lock);
}

/* Signals come back last, when no lock is held. */
void
threads_resume(void)
{
   lock_release(&tables_lock);
   threads_release_frees();
   events_unlock();
}

void
threads_wait(struct thread *thread, bool is_freeing)
{
   thread->lock.wanted = true;
   for (unsigned long turn = 0; threads_must_wait(is_freeing); turn++)
      lock_pause(turn);
   thread->lock.wanted = false;
}

bool
threads_are_stopped(void)
{
   return lock_is_mine(&list_lock) && lock_is_mine(&tables_lock);
}

void
threads_after_fork(void)
{
   threads_foreach(thread) {
      thread->id = thread == threads_self ? system_thread_id() : 0;
      thread->lock.wanted = false;
      thread->work_until_upkeep = -1;
   }
}
