/* The way into the recorder for the program's calls to mmap, mremap, munmap and mprotect. */
#include "recorder/hooks/attach.h"

#include "recorder/heap/events.h"
#include "recorder/heap/mapped.h"
#include "recorder/heap/recorder.h"
#include "recorder/process/failures.h"
#include "recorder/process/upkeep.h"

#include <errno.h>
#include <unistd.h>

static struct range
pages_of(const void *start, size_t size)
{
   const size_t page = getpagesize();
   return (struct range){(uintptr_t)start, (uintptr_t)start + (size + page - 1) / page * page};
}

static struct thread *
enter(void)
{
   return state_is_recording() ? threads_enter() : NULL;
}

uint64_t
irmem_attach_before_unmap(size_t size)
{
   struct thread *thread = size >= UPKEEP_LARGE_RELEASE ? enter() : NULL;

   if (thread) {
      upkeep_before_release(size);
      threads_leave(thread);
   }
   return mapped_serial;
}

static bool
add(struct thread *thread, struct range range, bool is_whole)
{
   const struct site site = {.stack = calls_intern(&thread->calls),
                             .region = thread->regions.current,
                             .thread = thread->ledger_id};
   const uint32_t id = site.stack ? tables_intern_site(site) : 0;

   return id && mapped_add(range, id, is_whole);
}

void
irmem_attach_mapping(const struct mapping_call *call, const struct caller *caller)
{
   const struct range old = pages_of(call->old, call->old_size);
   const struct range range = pages_of(call->start, call->size);
   const int saved_errno = errno;
   struct thread *thread = enter();
   if (!thread)
      return;

   bool has_room = call->kind == MAPPING_OTHER || recorder_capture(thread, caller);
   lock_take(&tables_lock);
   const struct mapped_range *moved = call->kind == MAPPING_MOVED ? mapped_next(old.start) : NULL;
   const bool was_recorded = moved && moved->range.start <= old.start;
   const bool is_whole = call->kind == MAPPING_ANYWHERE ||
                         (was_recorded && moved->is_whole && moved->range.start == old.start);
   const bool counts = call->kind == MAPPING_MOVED ? was_recorded : call->kind != MAPPING_OTHER;
   has_room = has_room && mapped_remove(old, call->serial) &&
              (counts ? add(thread, range, is_whole) : mapped_remove(range, mapped_serial));
   lock_release(&tables_lock);

   if (!has_room)
      state_fail_for_memory();
   thread->work_until_upkeep -= events_work(call->size);
   upkeep_run_if_due(thread);
   threads_leave(thread);
   errno = saved_errno;
}

void
irmem_attach_mapping_failed(size_t size, const struct caller *caller)
{
   failures_note_mapping(size, caller);
}

/* Every census holds tables_lock. A thread that holds it has blocked signals, so the program's
 * handlers can take it too. */
bool
irmem_attach_hold_censuses(void)
{
   const bool holds = state_is_recording() && !lock_has_blocked_signals();

   if (holds)
      lock_take(&tables_lock);
   return holds;
}

void
irmem_attach_allow_censuses(void)
{
   lock_release(&tables_lock);
}
