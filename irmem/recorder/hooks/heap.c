/* The way into the recorder for every allocation, from the preloaded library and from libralloc. */
#include "recorder/hooks/attach.h"

#include "recorder/heap/clearing.h"
#include "recorder/heap/deferred.h"
#include "recorder/heap/journal.h"
#include "recorder/heap/recorder.h"
#include "recorder/looks/policy.h"
#include "recorder/looks/sampling.h"
#include "recorder/process/failures.h"
#include "recorder/process/lifecycle.h"
#include "recorder/process/upkeep.h"
#include "recorder/stacks/modules.h"
#include "recorder/state/message.h"
#include "recorder/state/state.h"

#include <irmem/hooks.h>

enum contents {
   CONTENTS_STALE,    /* irmem may clear them */
   CONTENTS_PROMISED, /* to the program, as calloc's are */
   CONTENTS_RESIZED,
};

/* The calling thread, if it is to record an allocation. */
static inline struct thread *
enter_to_add(void)
{
   struct thread *thread = likely(state_is_recording()) ? threads_enter() : NULL;

   if (unlikely(!thread)) {
      recorder_missed_blocks = true;
      if (state_is_recording() && !threads_self)
         state_fail_for_memory();
   }
   return thread;
}

__attribute__((always_inline)) static inline void
add(void *block, size_t size, const struct origin *origin, enum contents contents)
{
   const bool resized = contents == CONTENTS_RESIZED;
   struct thread *thread = enter_to_add();
   if (unlikely(!thread))
      return;

   if (unlikely((uintptr_t)block % BLOCK_ALIGNMENT)) {
      state_fail("this malloc does not align its blocks to 16 bytes");
   } else if (unlikely(!recorder_add(thread, (uintptr_t)block, size, origin))) {
      state_fail_for_memory();
   } else {
      upkeep_run_if_due(thread);
      policy_note_allocation(thread,
                             (struct allocation){(uintptr_t)block, size, origin->caller, resized});
   }
   if (unlikely(size > CLEARED_WHOLE) && contents == CONTENTS_STALE)
      clearing_rest(block, CLEARED_START, size, thread->last_site);
   sampling_note_allocation(thread, (uintptr_t)block, size);
   threads_leave(thread);
}

/* The caller has yet to free it. */
__attribute__((noinline)) static void
put_back_for_snapshot(struct thread *thread, uintptr_t start, size_t size, uint32_t site,
                      struct carvings *carvings, const struct caller *caller)
{
   const struct block record = {start, size, blocks_usable_size(start), site, carvings};

   recorder_restore(thread, &record);
   if (state_is_recording() && recorder_capture(thread, caller))
      policy_before_decline(thread, record.start);
   recorder_remove(thread, &record);
}

/* Leaves the thread. `caller` is NULL for a resize. */
__attribute__((always_inline)) static inline struct block
take_out(struct thread *thread, uintptr_t start, const struct caller *caller)
{
   sampling_note_free(thread, start);
   const struct block record = recorder_find(start, true);

   /* A sample of the process would take a block that is out of the books for free memory. */
   if (unlikely(record.size >= UPKEEP_LARGE_RELEASE) && record.site)
      upkeep_before_release(record.size);
   if (unlikely(thread->work_until_upkeep < 0) && record.site)
      upkeep_run(thread);
   recorder_remove(thread, &record);
   if (likely(record.site)) {
      if (policy_note_free(thread, record.size) && caller && !journal_is_open())
         put_back_for_snapshot(thread, start, record.size, record.site, record.carvings, caller);
   }
   threads_leave(thread);
   return record;
}

/* A forked child has recorded nothing until a thread of its own has a state. In one that no fork
 * handler has run in, the books are the parent's, and any lock may be held. */
static inline bool
could_be_recorded(const void *block)
{
   return likely(atomic_load_explicit(&state_now, memory_order_relaxed) != STATE_OFF && block &&
                 (uintptr_t)block % BLOCK_ALIGNMENT == 0 && (likely(threads_self) || threads_all));
}

/* For a thread that cannot enter the recorder. A large block is listed only once it is folded. */
static bool
is_recorded(const void *block)
{
   const struct block record = recorder_find((uintptr_t)block, false);
   return record.site || !record.usable || blocks_is_live((uintptr_t)block);
}

static void
free_without_stack(void *block)
{
   irmem_attach_free(block, NULL);
}

/* Returns whether the caller is to free the block. */
__attribute__((always_inline)) static inline bool
release(void *block, const struct caller *caller)
{
   if (!could_be_recorded(block))
      return true;

   struct thread *thread = threads_enter();
   if (unlikely(!thread))
      return !is_recorded(block) || !deferred_add(block, free_without_stack);

   const struct block record = take_out(thread, (uintptr_t)block, caller);
   if (unlikely(record.carvings))
      carvings_destroy(record.carvings);
   return true;
}

/* For a thread that cannot enter the recorder. */
static void *
resize_by_copy(void *block, size_t size)
{
   const size_t old_size = blocks_usable_size((uintptr_t)block);
   void *copy = blocks_allocator.malloc(size);

   recorder_missed_blocks = true;
   if (copy) {
      memcpy(copy, block, size < old_size ? size : old_size);
      irmem_attach_free(block, NULL);
   }
   return copy;
}

static void *
resize(void *block, size_t size, struct origin *origin)
{
   struct block old = {0};

   if (could_be_recorded(block)) {
      struct thread *thread = threads_enter();
      if (likely(thread))
         old = take_out(thread, (uintptr_t)block, NULL);
      else if (is_recorded(block))
         return resize_by_copy(block, size);
   }

   void *resized = blocks_allocator.realloc(block, attach_padded(size));

   if (resized) {
      if (state_is_recording() && (old.site || !block))
         clearing_rest(resized, old.size, size, old.site);
      origin->old_site = old.site;
      origin->is_small_step = size > old.size && size - old.size < old.size / 8;
      add(resized, size, origin, CONTENTS_RESIZED);
   } else if (old.start) {
      struct thread *thread = enter_to_add();
      if (thread) {
         recorder_restore(thread, &old);
         threads_leave(thread);
      }
   }
   if (!resized)
      failures_note(size, origin->caller);
   return resized;
}

enum attach_answer
irmem_attach_start(const struct allocator *next)
{
   if (!lifecycle_start(next))
      return ATTACH_ASK_AGAIN;
   return state_only_ralloc ? ATTACH_FORWARD : ATTACH_RECORD;
}

void
irmem_attach_missed_block(void)
{
   recorder_missed_blocks = true;
}

void
irmem_attach_bypassed(void)
{
   if (state_is_recording())
      message("irmem: this program has its own malloc built in, so only libralloc can be seen");
}

__attribute__((flatten)) void
irmem_attach_add(void *block, size_t size, const struct caller *caller, bool is_clear)
{
   if (unlikely(!block)) {
      failures_note(size, caller);
      return;
   }
   if (!is_clear)
      clearing_start(block, size);
   add(block, size, &(struct origin){.caller = caller},
       is_clear ? CONTENTS_PROMISED : CONTENTS_STALE);
}

void *
irmem_attach_realloc(void *block, size_t size, const struct caller *caller)
{
   if (size)
      return resize(block, size, &(struct origin){.caller = caller});

   /* Whether this frees the block is up to the allocator. */
   return release(block, NULL) ? blocks_allocator.realloc(block, 0) : NULL;
}

bool
irmem_attach_release(void *block)
{
   return release(block, NULL);
}

__attribute__((flatten)) void
irmem_attach_free(void *block, const struct caller *caller)
{
   if (likely(release(block, caller)))
      blocks_allocator.free(block);
   if (unlikely(deferred_are_waiting()))
      deferred_free_all();
}

void
irmem_attach_before_exit(void)
{
   lifecycle_before_exit();
}

void
irmem_attach_exit(void)
{
   lifecycle_finish();
}

size_t
irmem_attach_usable_size(void *block)
{
   const size_t usable = blocks_allocator.usable_size(block);
   const struct block record =
      usable >= BLOCK_TAIL ? blocks_read_tail((uintptr_t)block, usable) : (struct block){0};

   return record.site ? record.size : usable;
}

void
irmem_attach_loader_freed(void)
{
   modules_suspicions++;
}

void *
irmem_hook_alloc(size_t bytes, size_t payload, enum irmem_hook_kind kind, const char *type)
{
   size_t tail = kind == IRMEM_HOOK_BLOCK ? BLOCK_TAIL : BLOCK_CARVED_TAIL;
   void *block = bytes <= SIZE_MAX - tail ? blocks_allocator.malloc(bytes + tail) : NULL;

   if (threads_self)
      __atomic_store_n(&threads_self->freeing_below, 0, __ATOMIC_RELAXED);
   if (block) {
      clearing_start(block, bytes);
      add(block, bytes, &(struct origin){&CALLER, type, 0, payload, kind, false}, CONTENTS_STALE);
   } else {
      failures_note(bytes, &CALLER);
   }
   return block;
}

void *
irmem_hook_resize(void *block, size_t bytes, const char *type)
{
   return resize(block, bytes,
                 &(struct origin){&CALLER, type, 0, IRMEM_HOOK_HEADER_SIZE, SITE_RALLOC, false});
}

void
irmem_hook_free(void *block)
{
   uintptr_t parent = *(const uintptr_t *)block;

   if (parent && threads_self)
      __atomic_store_n(&threads_self->freeing_below, parent, __ATOMIC_RELAXED);
   irmem_attach_free(block, &CALLER);
}

void
irmem_hook_carve(void *block, void *slot, size_t bytes, size_t payload, const char *type)
{
   const struct origin origin = {&CALLER, type, 0, payload, SITE_CARVED, false};
   struct thread *thread = bytes && could_be_recorded(block) ? enter_to_add() : NULL;
   if (!thread)
      return;

   const struct block record = recorder_find((uintptr_t)block, true);
   if (!record.site)
      recorder_missed_blocks = true;
   else if (recorder_carve(thread, &record, (uintptr_t)slot, bytes, &origin))
      policy_note_allocation(thread, (struct allocation){.caller = origin.caller});
   else
      state_fail_for_memory();
   threads_leave(thread);
}

void
irmem_hook_release(void *block, void *slot)
{
   struct thread *thread = could_be_recorded(block) ? threads_enter() : NULL;

   if (thread) {
      const struct block record = recorder_find((uintptr_t)block, true);
      recorder_release(thread, &record, (uintptr_t)slot);
      threads_leave(thread);
   }
}
