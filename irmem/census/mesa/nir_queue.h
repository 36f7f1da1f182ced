/* Shares the walks of NIR shaders between a census and its helper. */
#ifndef IRMEM_CENSUS_MESA_NIR_QUEUE_H
#define IRMEM_CENSUS_MESA_NIR_QUEUE_H

#include "census/graph.h"
#include "census/helper.h"

struct nir_found {
   uint32_t shader;
   uint32_t first_in_tree; /* an index; its `walker` stands for the whole ralloc tree */
   const void *_Atomic walker;
   const char *why;
};

struct nir_queue {
   VECTOR(struct nir_found) found;
   size_t functions_offset;
   size_t walked_in_turn; /* the first so many, without a helper */
};

/* Walks each, and fills in its `why`. This thread also runs `meanwhile`, maybe while a helper
 * walks: it must leave NIR's objects alone, and keep to annex_open()'s terms. */
void nir_queue_walk(struct graph *graph, struct nir_queue *all, struct job meanwhile);

void nir_queue_walk_one(struct graph *graph, size_t functions_offset, struct nir_found *found);

#endif
