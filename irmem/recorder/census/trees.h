/* Puts the blocks of a graph into trees. */
#ifndef IRMEM_RECORDER_CENSUS_TREES_H
#define IRMEM_RECORDER_CENSUS_TREES_H

#include "recorder/census/graph.h"

/* For a decoder that has set the `parent` of any number of blocks, before there were any trees. */
void trees_link_all(struct graph *graph);

/* Makes `parent` the parent of a root, which it frees. False if `root` is 0 or no root, or is above
 * `parent`. */
bool trees_adopt(struct graph *graph, uint32_t parent, uint32_t root);

#endif
