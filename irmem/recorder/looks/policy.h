/* When irmem looks at the heap.
 *
 * Each compile is looked at as it ends, and some near their peak too (compile_peak.h). The whole
 * heap gets a snapshot when it is clearly larger than in any snapshot so far, and is about to
 * shrink: the application starts to delete what it has loaded, a context ends, or exit is called. A
 * compiler with no API gives no such signs, so its heap is watched for the moment when it stops
 * growing.
 *
 * A census that would hold up an API call for long is left out, and the report says so. Everything
 * is counted in allocations, blocks and bytes, never in time, so that runs repeat.
 */
#ifndef IRMEM_RECORDER_LOOKS_POLICY_H
#define IRMEM_RECORDER_LOOKS_POLICY_H

#include "recorder/api/spans.h"

/* These need state_lock. The two that delete take their census first, and then end the handles. */
void policy_after_compile(void);
void policy_after_frame(void);
void policy_delete(struct handle *handle);
void policy_close_display(uint64_t display);
void policy_before_exit(void);

/* The rest is for a compiler with no API, and is called with no lock held. A thread polls after
 * this many allocations, or as many KiB allocated or freed. */
enum {
   POLICY_POLL_INTERVAL = 1024,
   POLICY_BYTES_SHIFT = 10
};

struct allocation {
   uintptr_t block; /* 0 for a carved object */
   size_t size;
   const struct caller *caller;
   bool resized; /* ralloc has yet to mend the links to it */
};

void policy_poll(struct thread *thread, const struct allocation *allocation);

/* Called after each recorded allocation. Costs four compares. */
static inline void
policy_note_allocation(struct thread *thread, struct allocation allocation)
{
   thread->poll_countdown -= 1 + (int64_t)(allocation.size >> POLICY_BYTES_SHIFT);
   if (unlikely(thread->poll_countdown <= 0 || thread->calls.kept < thread->poll_depth ||
                !thread->last_site_makes_no_shaders || thread->block_to_examine))
      policy_poll(thread, &(struct allocation){allocation.block, allocation.size, allocation.caller,
                                               allocation.resized});
}

/* Called after each recorded free. True if the heap has begun to shrink from a high point that no
 * snapshot shows: the caller then puts the block back, and calls policy_before_decline() with the
 * stack of the call to free. */
static inline bool
policy_note_free(struct thread *thread, size_t size)
{
   thread->poll_countdown -= (int64_t)(size >> POLICY_BYTES_SHIFT);
   return unlikely(thread->net < thread->poll_below);
}

void policy_before_decline(struct thread *thread, uintptr_t block);

#endif
