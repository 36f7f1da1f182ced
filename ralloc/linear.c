/* Bump allocation, and the API of Mesa 23.3 and later. */
#include "linear.h"

#include <ralloc.h>
#include <string.h>

static void
linear_use_buffer(struct linear_ctx *ctx, void *block, void *data, size_t size)
{
   ctx->offset = 0;
   ctx->size = (uint32_t)size;
   ctx->latest = data;
   ctx->ledger = ralloc_annotate_block(block, data, LINEAR_ALIGNMENT);
}

struct linear_ctx *
linear_create(void *ralloc_ctx, size_t first_size, size_t min_buffer_size)
{
   if (first_size > UINT32_MAX - sizeof(struct linear_ctx))
      return NULL;
   struct linear_ctx *ctx =
      ralloc_block(ralloc_ctx, sizeof(*ctx) + first_size, RALLOC_LINEAR_CONTEXT,
                   (struct ralloc_label){IRMEM_HOOK_LINEAR_BUFFER, sizeof(*ctx), "linear_ctx"});
   if (ctx) {
      ctx->min_buffer_size = (uint32_t)min_buffer_size;
      linear_use_buffer(ctx, ctx, ctx + 1, first_size);
   }
   return ctx;
}

RALLOC_SLOW_PATH static void *
linear_announce(struct linear_ctx *ctx, char *slot, size_t prefix, size_t size, const char *type)
{
   const size_t rounded = ralloc_round_up(size, LINEAR_ALIGNMENT);
   if (prefix + rounded == 0)
      return slot;

   if (ralloc_is_recording()) {
      void *block = ctx->latest == (char *)(ctx + 1) ? (void *)ctx : ctx->latest;
      irmem_hook_carve(ralloc_header_of(block), slot, prefix + rounded, prefix, type);
   }
   /* linear_realloc copies an object's padding too. */
   ralloc_annotate_carve(ctx->ledger, slot, prefix, prefix ? rounded : size);
   return slot + prefix;
}

static inline void *
linear_bump(struct linear_ctx *ctx, size_t prefix, size_t size, const char *type)
{
   char *slot = ctx->latest + ctx->offset;
   ctx->offset += (uint32_t)(prefix + ralloc_round_up(size, LINEAR_ALIGNMENT));
   if (RALLOC_UNLIKELY(ralloc_is_watched()))
      return linear_announce(ctx, slot, prefix, size, type);
   return slot + prefix;
}

RALLOC_SLOW_PATH static void *
linear_grow(struct linear_ctx *ctx, size_t prefix, size_t size, const char *type)
{
   if (size > RALLOC_MAX_SIZE)
      return NULL;

   const size_t bytes = prefix + ralloc_round_up(size, LINEAR_ALIGNMENT);
   if (bytes >= ctx->min_buffer_size) {
      char *slot = ralloc_block(ctx, bytes, RALLOC_LINEAR_DATA,
                                (struct ralloc_label){IRMEM_HOOK_BLOCK, (unsigned)prefix, type});
      return slot ? slot + prefix : NULL;
   }

   void *buffer = ralloc_block(ctx, ctx->min_buffer_size, RALLOC_LINEAR_DATA,
                               (struct ralloc_label){IRMEM_HOOK_LINEAR_BUFFER, 0, NULL});
   if (!buffer)
      return NULL;
   linear_use_buffer(ctx, buffer, buffer, ctx->min_buffer_size);
   return linear_bump(ctx, prefix, size, type);
}

/* The room is a multiple of the alignment, so a size that fits still does when it is rounded. */
static inline void *
linear_take(struct linear_ctx *ctx, size_t prefix, size_t size, const char *type)
{
   const size_t room = ctx->size - ctx->offset;
   if (RALLOC_UNLIKELY(room < prefix || size > room - prefix))
      return linear_grow(ctx, prefix, size, type);
   return linear_bump(ctx, prefix, size, type);
}

RALLOC_SLOW_PATH void *
linear_alloc_prefixed(struct linear_ctx *ctx, size_t size, const char *type)
{
   size_t *object = linear_take(ctx, LINEAR_OLD_PREFIX, size, type);
   if (object)
      object[-1] = ralloc_round_up(size, LINEAR_ALIGNMENT);
   return object;
}

void *
linear_alloc_typed(linear_ctx *ctx, size_t size, const char *type)
{
   if (RALLOC_UNLIKELY(!ctx))
      return NULL;
   if (ralloc_kind_of(ctx) == RALLOC_NOT_A_BLOCK)
      return linear_alloc_prefixed(linear_context_of_parent(ctx), size, type);
   return linear_take(ctx, 0, size, type);
}

void *
linear_zalloc_typed(linear_ctx *ctx, size_t size, const char *type)
{
   void *object = linear_alloc_typed(ctx, size, type);
   return object ? memset(object, 0, size) : NULL;
}

void *
linear_alloc_child(linear_ctx *ctx, unsigned size)
{
   return linear_alloc_typed(ctx, size, NULL);
}

void *
linear_zalloc_child(linear_ctx *ctx, unsigned size)
{
   return linear_zalloc_typed(ctx, size, NULL);
}

void *
linear_alloc_child_array(linear_ctx *ctx, size_t size, unsigned count)
{
   return linear_alloc_typed(ctx, ralloc_extent_(0, size, count), NULL);
}

void *
linear_zalloc_child_array(linear_ctx *ctx, size_t size, unsigned count)
{
   return linear_zalloc_typed(ctx, ralloc_extent_(0, size, count), NULL);
}

void *
linear_memdup(linear_ctx *ctx, const void *mem, size_t n)
{
   void *copy = linear_alloc_typed(ctx, n, NULL);
   return copy && n ? memcpy(copy, mem, n) : copy;
}

linear_ctx *
linear_context(void *ralloc_ctx)
{
   return linear_create(ralloc_ctx, LINEAR_BUFFER_SIZE, LINEAR_BUFFER_SIZE);
}

linear_ctx *
linear_context_with_opts(void *ralloc_ctx, const linear_opts *opts)
{
   if (!opts || opts->min_buffer_size == 0)
      return linear_context(ralloc_ctx);
   if (opts->min_buffer_size > UINT32_MAX - LINEAR_BUFFER_SIZE)
      return NULL;
   const size_t size = ralloc_round_up(opts->min_buffer_size, LINEAR_BUFFER_SIZE);
   return linear_create(ralloc_ctx, size, size);
}

void
linear_free_context(linear_ctx *ctx)
{
   ralloc_free(ctx);
}

void
ralloc_steal_linear_context(void *new_ralloc_ctx, linear_ctx *ctx)
{
   ralloc_steal(new_ralloc_ctx, ctx);
}

void *
ralloc_parent_of_linear_context(linear_ctx *ctx)
{
   return ralloc_parent(ctx);
}
