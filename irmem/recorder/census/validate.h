/* Checks what the rest of a census takes for granted of a graph, whatever is in the heap. Only
 * the tests' build has this, from tests/checked/. */
#ifndef IRMEM_RECORDER_CENSUS_VALIDATE_H
#define IRMEM_RECORDER_CENSUS_VALIDATE_H

#include "recorder/census/graph.h"

/* What is wrong with the graph, or NULL. Its objects must have owners. */
const char *validate_graph(const struct graph *graph);

#endif
