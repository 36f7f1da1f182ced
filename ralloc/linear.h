/* The linear allocator behind both APIs.
 *
 * A context is a block that holds this control data and then the first buffer. Further buffers,
 * and objects too large for one, are its children.
 *
 * The new API's handle is the context. In the old API every object follows a prefix that ends in
 * its rounded size, and the handle is the first object. The ten functions that both APIs share
 * tell the two apart by the word before the handle: a block's kind is there, in bits that a
 * rounded size leaves clear.
 */
#ifndef RALLOC_LINEAR_H
#define RALLOC_LINEAR_H

#include "annotate.h"

#define LINEAR_ALIGNMENT ((size_t)8)
#define LINEAR_OLD_PREFIX ((size_t)8)
#define LINEAR_BUFFER_SIZE ((size_t)2048)

struct linear_ctx {
   _Alignas(RALLOC_ALIGNMENT) uint32_t min_buffer_size;
   uint32_t offset, size; /* these and the rest describe the buffer that is being filled */
   char *latest;
   struct ralloc_ledger *ledger;
};

#pragma GCC visibility push(hidden)

/* Both sizes are multiples of LINEAR_ALIGNMENT. */
struct linear_ctx *linear_create(void *ralloc_ctx, size_t first_size, size_t min_buffer_size);

void *linear_alloc_prefixed(struct linear_ctx *ctx, size_t size, const char *type);

#pragma GCC visibility pop

static inline struct linear_ctx *
linear_context_of_parent(void *parent)
{
   return parent ? (struct linear_ctx *)((char *)parent - LINEAR_OLD_PREFIX) - 1 : NULL;
}

#endif
