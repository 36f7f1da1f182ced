/* Allocating and resizing blocks. While irmem is off, it costs each call one branch. */
#include "block.h"

#include <ralloc.h>
#include <stdlib.h>
#include <string.h>

/* From this size on, calloc gets fresh pages and leaves them untouched. Below it malloc is
 * faster, since glibc's calloc passes its thread cache by. */
#define RALLOC_CALLOC_SIZE ((size_t)128 * 1024)

static inline size_t
ralloc_bytes_for(size_t size)
{
   return ralloc_round_up(sizeof(struct ralloc_header) + size, RALLOC_ALIGNMENT);
}

static inline void *
ralloc_init(const void *ctx, struct ralloc_header *block, size_t bytes, enum ralloc_kind kind)
{
   if (RALLOC_UNLIKELY(!block))
      return NULL;
   block->child = NULL;
   block->destructor = NULL;
   block->bytes_and_kind = bytes | kind;
   ralloc_link(ctx, block);
   return block + 1;
}

static inline void *
ralloc_new(const void *ctx, size_t size, enum ralloc_kind kind, struct ralloc_label label)
{
   const size_t bytes = ralloc_bytes_for(size);
   const size_t payload = sizeof(struct ralloc_header) + label.payload;
   struct ralloc_header *block = RALLOC_UNLIKELY(ralloc_is_recording())
                                    ? irmem_hook_alloc(bytes, payload, label.hook_kind, label.type)
                                    : malloc(bytes);
   return ralloc_init(ctx, block, bytes, kind);
}

void *
ralloc_block(const void *ctx, size_t size, enum ralloc_kind kind, struct ralloc_label label)
{
   return size <= RALLOC_MAX_SIZE ? ralloc_new(ctx, size, kind, label) : NULL;
}

static inline void *
ralloc_new_zeroed(const void *ctx, size_t size, const char *type)
{
   void *ptr =
      ralloc_new(ctx, size, RALLOC_PLAIN, (struct ralloc_label){IRMEM_HOOK_BLOCK, 0, type});
   return ptr ? memset(ptr, 0, size) : NULL;
}

RALLOC_SLOW_PATH static void *
ralloc_new_large(const void *ctx, size_t size, const char *type)
{
   if (size > RALLOC_MAX_SIZE)
      return NULL;
   if (ralloc_is_recording())
      return ralloc_new_zeroed(ctx, size, type);
   const size_t bytes = ralloc_bytes_for(size);
   return ralloc_init(ctx, calloc(1, bytes), bytes, RALLOC_PLAIN);
}

void *
ralloc_size_typed(const void *ctx, size_t size, const char *type)
{
   if (RALLOC_UNLIKELY(size >= RALLOC_CALLOC_SIZE))
      return ralloc_new_large(ctx, size, type);
   return ralloc_new_zeroed(ctx, size, type);
}

void *
ralloc_context(const void *ctx)
{
   return ralloc_new(ctx, 0, RALLOC_PLAIN,
                     (struct ralloc_label){IRMEM_HOOK_BLOCK, 0, "ralloc context"});
}

void *
ralloc_size(const void *ctx, size_t size)
{
   return ralloc_size_typed(ctx, size, NULL);
}

void *
rzalloc_size(const void *ctx, size_t size)
{
   return ralloc_size_typed(ctx, size, NULL);
}

void *
ralloc_array_size(const void *ctx, size_t size, unsigned count)
{
   return ralloc_size_typed(ctx, ralloc_extent_(0, size, count), NULL);
}

void *
rzalloc_array_size(const void *ctx, size_t size, unsigned count)
{
   return ralloc_size_typed(ctx, ralloc_extent_(0, size, count), NULL);
}

void *
ralloc_memdup(const void *ctx, const void *mem, size_t n)
{
   void *copy =
      ralloc_block(ctx, n, RALLOC_PLAIN, (struct ralloc_label){IRMEM_HOOK_BLOCK, 0, NULL});
   return copy && n ? memcpy(copy, mem, n) : copy;
}

static void
ralloc_point_neighbours_at(struct ralloc_header *block)
{
   if (block->prev)
      block->prev->next = block;
   else if (block->parent)
      block->parent->child = block;
   if (block->next)
      block->next->prev = block;

   /* An array with many children often grows in place. */
   if (block->child && block->child->parent != block) {
      for (struct ralloc_header *child = block->child; child; child = child->next)
         child->parent = block;
   }
}

void *
reralloc_size_typed(const void *ctx, void *ptr, size_t size, const char *type)
{
   if (!ptr)
      return ralloc_size_typed(ctx, size, type);
   if (size > RALLOC_MAX_SIZE)
      return NULL;

   const size_t bytes = ralloc_bytes_for(size);
   struct ralloc_header *block = RALLOC_UNLIKELY(ralloc_is_recording())
                                    ? irmem_hook_resize(ralloc_header_of(ptr), bytes, type)
                                    : realloc(ralloc_header_of(ptr), bytes);
   if (!block)
      return NULL;
   block->bytes_and_kind = bytes | RALLOC_PLAIN;
   ralloc_point_neighbours_at(block);
   return block + 1;
}

void *
rerzalloc_size_typed(const void *ctx, void *ptr, size_t old_size, size_t new_size, const char *type)
{
   char *resized = reralloc_size_typed(ctx, ptr, new_size, type);
   if (ptr && resized && new_size > old_size)
      memset(resized + old_size, 0, new_size - old_size);
   return resized;
}

void *
reralloc_size(const void *ctx, void *ptr, size_t size)
{
   return reralloc_size_typed(ctx, ptr, size, NULL);
}

void *
rerzalloc_size(const void *ctx, void *ptr, size_t old_size, size_t new_size)
{
   return rerzalloc_size_typed(ctx, ptr, old_size, new_size, NULL);
}

void *
reralloc_array_size(const void *ctx, void *ptr, size_t size, unsigned count)
{
   return reralloc_size_typed(ctx, ptr, ralloc_extent_(0, size, count), NULL);
}

void *
rerzalloc_array_size(const void *ctx, void *ptr, size_t size, unsigned old_count,
                     unsigned new_count)
{
   return rerzalloc_size_typed(ctx, ptr, ralloc_extent_(0, size, old_count),
                               ralloc_extent_(0, size, new_count), NULL);
}
