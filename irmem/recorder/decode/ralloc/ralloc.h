/* Loads blocks into a graph, and finds the ralloc trees among them. Every other decoder builds on
 * this one. */
#ifndef IRMEM_RECORDER_DECODE_RALLOC_RALLOC_H
#define IRMEM_RECORDER_DECODE_RALLOC_RALLOC_H

#include "recorder/census/graph.h"

/* For a whole graph. */
void ralloc_load_heap(struct graph *graph);

/* For the graph of a span: the blocks of those entries that still stand. See recorder/api/spans.h.
 */
void ralloc_load_entries(struct graph *graph, const uint64_t *entries, size_t count);

/* The id of the block that the program knows by this pointer, or 0. A graph that is not whole loads
 * it, with all that ralloc has below it, unless the block is inside a tree of its own. */
uint32_t ralloc_pull(struct graph *graph, uintptr_t address);

/* The same for a block known by its start, wherever in a tree it is. */
uint32_t ralloc_pull_block(struct graph *graph, uintptr_t start);

/* The id of the block that starts there, or 0. A sample loads it with its ancestors, while it has
 * room. */
uint32_t ralloc_pull_alone(struct graph *graph, uintptr_t start);

/* For a sample: loads the tree that a block is in, from its root, while there is room. */
void ralloc_pull_tree(struct graph *graph, uintptr_t start);

/* Reads a block outside any graph. False unless it is live, and a whole graph has shown that its
 * site's blocks are ralloc's. */
bool ralloc_read_block(uintptr_t start, struct object *block);

#endif
