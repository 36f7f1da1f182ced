/* Finds a thread's stack when its cache does not foresee it. The unwinder steps outwards with
 * cached rules until it meets a frame of the previous stack, and from there only confirms the rest.
 *
 * It never faults, whatever the unwind tables say. A frame that cannot be stepped ends the stack,
 * with frame 0 outside it.
 */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_UNWIND_H
#define IRMEM_RECORDER_STACKS_UNWIND_UNWIND_H

#include "recorder/stacks/unwind/general.h"

enum {
   UNWIND_CACHE_SIZE = 1 << 14
};

struct unwinder {
   struct cached_frame {
      uintptr_t ip;
      struct unwind_rule rule;
      uint32_t frame;
   } cache[UNWIND_CACHE_SIZE];

   struct trace trace;
   struct own_stack own_stack;
   struct row_cache rows;
   struct traced_frame deep_outer[TRACE_HALF]; /* of the last stack that was too deep */
};

/* Makes it the calling thread's. Returns whether that one's stack is elsewhere than the last's. */
bool unwind_adopt(struct unwinder *unwinder);

/* Brings `calls` up to date. `net` is the thread's net bytes before this allocation. The caller
 * holds no lock. False when memory runs out. */
bool unwind_capture(struct unwinder *unwinder, struct calls *calls, const struct caller *caller,
                    int64_t net);

/* Forgets what it knows of addresses, as is needed once a module is unloaded. */
void unwind_reset(struct unwinder *unwinder);

/* Whether _Unwind_Backtrace sees the stack that is in `calls`, as far as that is known. */
bool unwind_agrees_with_libgcc(struct unwinder *unwinder, const struct calls *calls,
                               const struct caller *caller);

#endif
