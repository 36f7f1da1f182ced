/* Finds the blocks that the program can no longer reach, as a conservative collector would. */
#ifndef IRMEM_CENSUS_REACH_H
#define IRMEM_CENSUS_REACH_H

#include "census/graph.h"

struct reach {
   bool is_known;         /* false if the process's memory could not be listed or read */
   VECTOR(uint32_t) lost; /* roots; for the caller to free */
   struct scan *scan;
};

/* Finds what points into the heap of a whole graph from outside. The calling thread's stack counts
 * from `stack_top` up. */
void reach_begin(struct reach *reach, const struct graph *graph, uintptr_t stack_top);

/* Follows that through the heap. It changes nothing in the graph and needs none of its types, edges
 * or owners, so a helper can do it from census_type_rest() on. */
void reach_finish(struct reach *reach);

#endif
