/* The slabs and large objects of Mesa's gc allocator. */
#ifndef IRMEM_RECORDER_DECODE_MESA_GC_SLABS_H
#define IRMEM_RECORDER_DECODE_MESA_GC_SLABS_H

#include "recorder/census/graph.h"

enum {
   GC_SLABS_SMALLEST = 1024, /* no linear buffer is smaller either */
};

/* The gc_ctx that the object's first word points to, if it is the object's child, or 0. */
uint32_t gc_slabs_context_of(const struct graph *graph, const struct object *object);

/* Makes each slab of a context a container of its live slots. False if some slab's slots disagree
 * with its own count of them: that one stays whole and untyped. */
bool gc_slabs_decode(struct graph *graph, uint32_t context);

/* Whether the block is a slab that gc_slabs_decode() has not been given. */
bool gc_slabs_is_waiting(const struct graph *graph, const struct object *block);

#endif
