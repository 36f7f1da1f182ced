/* Which blocks have a ralloc header, and how long it is.
 *
 * libralloc says which blocks are its own. For any other ralloc, the heap does: a block is in a
 * tree when its parent or its previous sibling points back at it. A call to malloc whose blocks
 * nearly all look like that is inside ralloc, so the rest of its blocks are ralloc's too, down to
 * empty roots, and later snapshots need not test them.
 */
#ifndef IRMEM_RECORDER_DECODE_RALLOC_HEADERS_H
#define IRMEM_RECORDER_DECODE_RALLOC_HEADERS_H

#include "recorder/census/graph.h"

/* Where the payload of a block from this site starts, if it is known to be ralloc's, or else 0. */
unsigned headers_known_size(uint32_t site);

/* The same for a block that something else has shown to be ralloc's. */
unsigned headers_likely_size(uint32_t site);

static inline void
headers_apply(struct object *block, unsigned size)
{
   block->is_ralloc = true;
   block->payload = size < block->size ? size : block->size;
}

/* For a sample, which cannot wait for a whole graph: where the payload of a linked block starts. */
unsigned headers_size_of_linked(const struct block *block);

/* While a whole graph is loaded, for each block that is not known to be ralloc's. `links` is from
 * links_of(). */
void headers_examine(const struct graph *graph, struct object *block, const uintptr_t *links);

/* Once all are loaded: gives headers to those that have earned them. */
void headers_learn(struct graph *graph);

#endif
