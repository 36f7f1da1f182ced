/* The functions that only the linear API of Mesa 17.0 to 23.2 has. */
#include "linear.h"

#define RALLOC_OLD_LINEAR_API
#include <ralloc.h>
#include <string.h>

void *
linear_alloc_parent(void *ralloc_ctx, unsigned size)
{
   if (!ralloc_ctx || size > UINT32_MAX - LINEAR_BUFFER_SIZE)
      return NULL;

   /* The handle leads back to the context only from the first buffer, so it must fit there. */
   const size_t needed = LINEAR_OLD_PREFIX + ralloc_round_up(size, LINEAR_ALIGNMENT);
   struct linear_ctx *ctx = linear_create(
      ralloc_ctx, needed > LINEAR_BUFFER_SIZE ? needed : LINEAR_BUFFER_SIZE, LINEAR_BUFFER_SIZE);
   return ctx ? linear_alloc_prefixed(ctx, size, NULL) : NULL;
}

void *
linear_zalloc_parent(void *ralloc_ctx, unsigned size)
{
   void *parent = linear_alloc_parent(ralloc_ctx, size);
   return parent ? memset(parent, 0, size) : NULL;
}

void
linear_free_parent(void *ptr)
{
   ralloc_free(linear_context_of_parent(ptr));
}

void
ralloc_steal_linear_parent(void *new_ralloc_ctx, void *ptr)
{
   ralloc_steal(new_ralloc_ctx, linear_context_of_parent(ptr));
}

void *
ralloc_parent_of_linear_parent(void *ptr)
{
   return ralloc_parent(linear_context_of_parent(ptr));
}

void *
linear_realloc(void *parent, void *old, unsigned new_size)
{
   void *object = linear_alloc_child(parent, new_size);
   if (object && old) {
      const size_t old_size = ((const size_t *)old)[-1];
      memcpy(object, old, old_size < new_size ? old_size : new_size);
   }
   return object;
}
