/* Brings single ralloc trees into a graph, and joins trees that are freed together. */
#ifndef IRMEM_CENSUS_TREES_H
#define IRMEM_CENSUS_TREES_H

#include "census/graph.h"

/* The id of the block that the program knows by this pointer, or 0. A graph that is not whole
 * loads it, with all that ralloc has below it, unless the block is inside a tree of its own. Such a
 * graph must have no containers yet. */
uint32_t trees_pull(struct graph *graph, uintptr_t address);

/* The same for a block known by its start, wherever in a tree it is. */
uint32_t trees_pull_block(struct graph *graph, uintptr_t start);

/* Makes `parent` the parent of a root that it frees by other means than ralloc. False if `root` is
 * no root, or is above `parent`. */
bool trees_adopt(struct graph *graph, uint32_t parent, uint32_t root);

/* Reads a block outside any graph. False unless it is live, and known to be ralloc's. */
bool trees_read_block(uintptr_t start, struct object *block);

/* Whether a whole graph has yet shown what this block's ralloc header looks like. */
bool trees_is_calibrated(uintptr_t start);

#endif
