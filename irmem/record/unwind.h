/* One thread's call stack, kept from each allocation to the next.
 *
 * Only a few inner frames differ between two allocations. The unwinder steps outwards with cached
 * rules until it meets a frame of the previous stack, and from there only confirms that the return
 * addresses are still in place. Each frame carries a hash of the stack up to it, so that a whole
 * stack is identified with no further work.
 *
 * A frame that stays in place stands for one call that has not returned, so the unwinder also notes
 * how far the thread's share of the heap rose during each call.
 */
#ifndef IRMEM_RECORD_UNWIND_H
#define IRMEM_RECORD_UNWIND_H

#include "record/tables.h"

enum {
   UNWIND_FRAME_LIMIT = 256, /* a deeper stack keeps its inner frames, and is marked as cut */
   UNWIND_SMALLEST_PEAK = 1024,
   UNWIND_CACHE_SIZE = 1 << 14,
};

/* The registers of the function that called into irmem. */
struct caller {
   uintptr_t ip, sp, fp;
};

/* For use in the entry point itself. Passing its address on also rules out a tail call. */
#define CALLER                                                                                     \
   ((struct caller){(uintptr_t)__builtin_return_address(0),                                        \
                    (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *),                    \
                    *(uintptr_t *)__builtin_frame_address(0)})

struct position {
   uintptr_t ip, sp;
   uint32_t rule, frame;
};

struct call {
   struct position at;
   uint64_t hash;
   int64_t base, high; /* the thread's net bytes before the call's first allocation, and at most */
};

struct unwinder {
   struct cached_frame {
      uintptr_t ip;
      uint32_t rule, frame;
   } cache[UNWIND_CACHE_SIZE];

   unsigned depth; /* calls[1] is the outermost frame and calls[depth] the innermost */
   unsigned kept;  /* how many outer frames the last capture shared with the one before */
   bool reusable;
   struct call calls[UNWIND_FRAME_LIMIT + 2];
   struct position fresh[UNWIND_FRAME_LIMIT + 2]; /* innermost first */
};

/* Brings `calls` up to date. `net` is the thread's net bytes before this allocation. The caller
 * holds no lock. False when memory runs out. */
bool unwind_capture(struct unwinder *unwinder, const struct caller *caller, int64_t net);

/* The id of the captured stack, or 0 when memory runs out. Needs tables_lock. */
uint32_t unwind_intern(const struct unwinder *unwinder);

/* Ends every call, so that its peak counts. */
void unwind_end_calls(struct unwinder *unwinder);

/* The same, and forgets what it knows of addresses, as is needed once a module is unloaded. */
void unwind_reset(struct unwinder *unwinder);

/* Whether _Unwind_Backtrace sees the stack that was just captured. */
bool unwind_agrees_with_libgcc(struct unwinder *unwinder, const struct caller *caller);

#endif
