/* Teaches the ledger which types each site group's blocks hold: see recorder/stacks/site_groups.h.
 * These are for inside must_attempt(), with all threads stopped. */
#ifndef IRMEM_RECORDER_LOOKS_LEARN_H
#define IRMEM_RECORDER_LOOKS_LEARN_H

#include "recorder/census/rows.h"

/* From a census of the whole heap, which overrules all that was learned before. */
void learn_from_census(const struct graph *graph, const struct rows *rows);

enum {
   LEARN_SAMPLE_ROOM = 256
};

struct learn_sample {
   uintptr_t starts[LEARN_SAMPLE_ROOM]; /* the blocks that were chosen */
   size_t count;
   /* If they were chosen at even steps through the heap, the length of a step. They then stand for
    * all live blocks of their site groups. */
   uint64_t stride;
   uintptr_t dying;  /* a block whose destructor may have run */
   bool has_trees;   /* as decode_sample() returned */
   bool needs_trees; /* for some block that is still unknown */
};

/* From the chosen blocks, and from the rest of the graph for site groups of which nothing is known.
 */
void learn_from_sample(const struct graph *graph, const struct learn_sample *sample);

/* Whether its tree could give a block of a sample a type, or a better one. */
bool learn_needs_tree(const struct object *block);

#endif
