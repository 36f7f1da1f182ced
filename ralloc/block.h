/* The block: one piece of memory from libc, with a header that links it into a tree.
 *
 * Linear buffers and gc slabs are blocks too, so freeing a tree needs to know nothing of them.
 * Every function in this library has one of the API's prefixes, because irmem-report folds the
 * allocator's frames away by name.
 */
#ifndef RALLOC_BLOCK_H
#define RALLOC_BLOCK_H

#include <irmem/hooks.h>
#include <stdint.h>

#define RALLOC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RALLOC_SLOW_PATH __attribute__((noinline))

#define RALLOC_ALIGNMENT (2 * sizeof(void *))

/* Headers and padding can be added to any size up to this one without overflow. */
#define RALLOC_MAX_SIZE ((size_t)PTRDIFF_MAX - 4096)

#define RALLOC_STRING_TYPE "string"

enum ralloc_kind {
   RALLOC_NOT_A_BLOCK, /* the word before an object of the old linear API reads as this */
   RALLOC_PLAIN,
   RALLOC_LINEAR_CONTEXT,
   RALLOC_LINEAR_DATA,
   RALLOC_GC_CONTEXT,
   RALLOC_GC_DATA,
   RALLOC_LEDGER,
};
#define RALLOC_KIND_MASK ((size_t)7)

struct ralloc_header {
   struct ralloc_header *parent, *child, *prev, *next;
   void (*destructor)(void *);
   size_t bytes_and_kind; /* where Mesa has padding. The bytes are a multiple of 8 */
};
_Static_assert(sizeof(struct ralloc_header) == IRMEM_HOOK_HEADER_SIZE, "the census reads headers");

/* What the recorder is told about a new block. */
struct ralloc_label {
   enum irmem_hook_kind hook_kind;
   unsigned payload; /* counted from the end of the header */
   const char *type;
};

#pragma GCC visibility push(hidden)

/* A block for the allocators' own use, which is not zero-filled. */
void *ralloc_block(const void *ctx, size_t size, enum ralloc_kind kind, struct ralloc_label label);

#pragma GCC visibility pop

static inline bool
ralloc_is_recording(void)
{
   return __atomic_load_n(&irmem_hook_active, __ATOMIC_RELAXED);
}

static inline size_t
ralloc_round_up(size_t size, size_t alignment)
{
   return (size + alignment - 1) & ~(alignment - 1);
}

static inline struct ralloc_header *
ralloc_header_of(const void *ptr)
{
   return (struct ralloc_header *)ptr - 1;
}

static inline size_t
ralloc_bytes_of(const struct ralloc_header *block)
{
   return block->bytes_and_kind & ~RALLOC_KIND_MASK;
}

static inline enum ralloc_kind
ralloc_kind_of(const void *ptr)
{
   return (enum ralloc_kind)(((const size_t *)ptr)[-1] & RALLOC_KIND_MASK);
}

/* Makes `block` the first child of `ctx`, or a root. Its old links are overwritten. */
static inline void
ralloc_link(const void *ctx, struct ralloc_header *block)
{
   struct ralloc_header *parent = NULL, *next = NULL;
   if (ctx) {
      parent = ralloc_header_of(ctx);
      next = parent->child;
   }
   block->parent = parent;
   block->prev = NULL;
   block->next = next;
   if (next)
      next->prev = block;
   if (parent)
      parent->child = block;
}

#endif
