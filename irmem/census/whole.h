/* Brings every recorded block into a graph, and finds the ralloc trees among them. */
#ifndef IRMEM_CENSUS_WHOLE_H
#define IRMEM_CENSUS_WHOLE_H

#include "census/graph.h"

void whole_load(struct graph *graph);

#endif
