/* The slabs and large objects of Mesa's gc allocator. */
#ifndef IRMEM_CENSUS_MESA_GC_SLABS_H
#define IRMEM_CENSUS_MESA_GC_SLABS_H

#include "census/graph.h"

/* Makes each slab a container of its live slots. One whose slots do not agree with its own count of
 * them stays whole and untyped. */
void gc_slabs_decode(struct graph *graph);

bool gc_slabs_is_context(const struct object *block);

#endif
