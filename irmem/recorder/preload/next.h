/* The allocator that the program would be using without irmem: libc's, or one such as jemalloc. */
#ifndef IRMEM_RECORDER_PRELOAD_NEXT_H
#define IRMEM_RECORDER_PRELOAD_NEXT_H

#include "recorder/hooks/attach.h"

#pragma GCC visibility push(hidden)

enum {
   NEXT_EARLY_BYTES = 4096
};

struct next {
   struct allocator basic;
   void *(*calloc)(size_t count, size_t size);
   void *(*memalign)(size_t alignment, size_t size);
   void *(*aligned_alloc)(size_t alignment, size_t size);
   int (*posix_memalign)(void **block, size_t alignment, size_t size);
   struct range loader; /* the dynamic loader's code */
};

/* Safe to call from the first moment: while dlsym is finding the real functions, it is itself
 * served from a small static buffer. */
extern struct next next;
extern char next_early[NEXT_EARLY_BYTES];
extern enum attach_answer next_answer;

bool next_start(void);

/* Where the module with that function is loaded, or NULL. */
const void *next_module_of(const void *function);

/* Whether allocations are to be recorded, and not just forwarded. */
static inline bool
next_is_recording(void)
{
   return likely(next_answer == ATTACH_RECORD) || (next_answer == ATTACH_ASK_AGAIN && next_start());
}

/* Whether the block is from that buffer, and if so how many bytes can be read at it. */
static inline size_t
next_early_size(const void *block)
{
   size_t offset = (uintptr_t)block - (uintptr_t)next_early;
   return offset < sizeof(next_early) ? sizeof(next_early) - offset : 0;
}

#pragma GCC visibility pop
#endif
