/* When to take a snapshot. Triggers count allocations and bytes, never time, so that runs repeat.
 */
#ifndef IRMEM_RECORDER_LOOKS_SCHEDULE_H
#define IRMEM_RECORDER_LOOKS_SCHEDULE_H

#include "recorder/heap/threads.h"

/* The schedule looks up after this many allocations, or as many KiB allocated or freed. */
enum {
   SCHEDULE_POLL_INTERVAL = 1024,
   SCHEDULE_BYTES_SHIFT = 10
};

struct allocation {
   uintptr_t block; /* 0 for a carved object */
   size_t size;
   const struct caller *caller;
   bool resized; /* ralloc has yet to mend the links to it */
};

void schedule_poll(struct thread *thread, const struct allocation *allocation);

/* Called after each recorded allocation. Costs four compares. */
static inline void
schedule_note_allocation(struct thread *thread, struct allocation allocation)
{
   thread->poll_countdown -= 1 + (int64_t)(allocation.size >> SCHEDULE_BYTES_SHIFT);
   if (unlikely(thread->poll_countdown <= 0 || thread->calls.kept < thread->poll_depth ||
                !thread->last_site_makes_no_shaders || thread->block_to_examine))
      schedule_poll(thread, &(struct allocation){allocation.block, allocation.size,
                                                 allocation.caller, allocation.resized});
}

/* Called after each recorded free. True if the heap has begun to shrink from a high point that no
 * snapshot shows: the caller then puts the block back for schedule_before_decline(). */
static inline bool
schedule_note_free(struct thread *thread, size_t size)
{
   thread->poll_countdown -= (int64_t)(size >> SCHEDULE_BYTES_SHIFT);
   return unlikely(thread->net < thread->poll_below);
}

/* Needs the stack of the call to free. */
void schedule_before_decline(struct thread *thread, uintptr_t block);

/* Exit has been called, and none of its handlers has run. Needs state_lock. */
void schedule_before_exit(void);

/* How many stacks IR_MEM_VERIFY has compared with _Unwind_Backtrace's, and how many differed. */
extern atomic_ulong schedule_stacks_verified, schedule_stacks_wrong;

#endif
