/* Finds a thread's stack when no route foresees it. The unwinder steps outwards with cached rules
 * until it meets a frame of the previous stack, and from there only confirms the rest. */
#ifndef IRMEM_RECORD_UNWIND_H
#define IRMEM_RECORD_UNWIND_H

#include "record/calls.h"

enum {
   UNWIND_CACHE_SIZE = 1 << 14
};

struct unwinder {
   struct cached_frame {
      uintptr_t ip;
      uint32_t rule, frame;
   } cache[UNWIND_CACHE_SIZE];

   struct fresh_frame {
      uintptr_t ip, sp;
      uint32_t rule, frame;
   } fresh[CALLS_FRAME_LIMIT + 2]; /* innermost first */
};

/* Brings `calls` up to date. `net` is the thread's net bytes before this allocation. The caller
 * holds no lock. False when memory runs out. */
bool unwind_capture(struct unwinder *unwinder, struct calls *calls, const struct caller *caller,
                    int64_t net);

/* Forgets what it knows of addresses, as is needed once a module is unloaded. */
void unwind_reset(struct unwinder *unwinder);

/* Whether _Unwind_Backtrace sees the stack that is in `calls`. */
bool unwind_agrees_with_libgcc(struct unwinder *unwinder, const struct calls *calls,
                               const struct caller *caller);

#endif
