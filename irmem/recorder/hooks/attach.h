/* What the preloaded library calls in libirmem. The two are built together. */
#ifndef IRMEM_RECORDER_HOOKS_ATTACH_H
#define IRMEM_RECORDER_HOOKS_ATTACH_H

#include "recorder/heap/blocks.h"
#include "recorder/stacks/calls.h"

enum attach_answer {
   ATTACH_ASK_AGAIN,
   ATTACH_FORWARD,
   ATTACH_RECORD
};

enum attach_answer irmem_attach_start(const struct allocator *next);

/* Before the answer is known, the loader has allocated. */
void irmem_attach_missed_block(void);

/* The program has a malloc of its own, which comes before the preloaded one. */
void irmem_attach_bypassed(void);

/* What to ask the next allocator for. A size that overflows stays one that cannot be met, and the
 * smallest is one that every allocator aligns to BLOCK_ALIGNMENT. */
static inline size_t
attach_padded(size_t size)
{
   return unlikely(size > SIZE_MAX - BLOCK_TAIL) ? SIZE_MAX : size + BLOCK_TAIL + !size;
}

/* `block` has attach_padded(size) bytes, or is NULL. `is_clear` if they must stay as they are. */
void irmem_attach_add(void *block, size_t size, const struct caller *caller, bool is_clear);

/* These accept any block of the next allocator's, recorded or not. */
void *irmem_attach_realloc(void *block, size_t size, const struct caller *caller);
void irmem_attach_free(void *block, const struct caller *caller);
size_t irmem_attach_usable_size(void *block);

/* Only takes a block out of the books, and returns true. If that cannot be done now, irmem will
 * free the block itself. */
bool irmem_attach_release(void *block);

enum mapping_kind {
   MAPPING_OTHER,    /* of a file, or none at all */
   MAPPING_ANYWHERE, /* anonymous, at an address of the kernel's choice */
   MAPPING_PLACED,   /* anonymous, where the program asked for it */
   MAPPING_MOVED,    /* of the same kind as the old one */
};

/* A call to mmap, mremap or munmap that has succeeded: what it has mapped, and unmapped. */
struct mapping_call {
   enum mapping_kind kind;
   const void *start;
   size_t size;
   const void *old;
   size_t old_size;
   uint64_t serial; /* from irmem_attach_before_unmap() */
};

/* These keep errno. */
uint64_t irmem_attach_before_unmap(size_t size);
void irmem_attach_mapping(const struct mapping_call *call, const struct caller *caller);
void irmem_attach_mapping_failed(size_t size, const struct caller *caller);

/* Around a call that makes pages unreadable, which a census may be about to read. The second is due
 * if the first returns true, and no code but libc's may run in between. They keep errno. */
bool irmem_attach_hold_censuses(void);
void irmem_attach_allow_censuses(void);

/* The program has called exit, on any thread. */
void irmem_attach_before_exit(void);

/* The process is about to end, and will run no handlers. */
void irmem_attach_exit(void);

/* The dynamic loader has freed something, as it does when it unloads a library. */
void irmem_attach_loader_freed(void);

#endif
