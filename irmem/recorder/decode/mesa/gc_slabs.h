/* The contexts, slabs and large objects of Mesa's gc allocator. */
#ifndef IRMEM_RECORDER_DECODE_MESA_GC_SLABS_H
#define IRMEM_RECORDER_DECODE_MESA_GC_SLABS_H

#include "recorder/census/graph.h"

extern const char gc_slabs_unknown[];

/* How many empty circular lists a block has. A gc_ctx always has some. */
size_t gc_slabs_empty_lists(const struct object *block);

/* The child that the object points to and that could be a gc_ctx, or 0. */
uint32_t gc_slabs_context_of(const struct graph *graph, const struct object *object);

/* Makes each slab of a context a container of its live slots. False if some slab could not be made
 * out: that one stays whole. */
bool gc_slabs_decode(struct graph *graph, uint32_t context);

/* Lists each gc_ctx that has a slab, and that gc_slabs_decode() has not been given. */
void gc_slabs_find_strays(struct graph *graph, id_list *contexts);

#endif
