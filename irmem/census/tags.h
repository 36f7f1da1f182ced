/* What the program and libralloc have said about objects: their types, and what is carved from
 * linear buffers and gc slabs. */
#ifndef IRMEM_CENSUS_TAGS_H
#define IRMEM_CENSUS_TAGS_H

#include "census/graph.h"

void tags_add_carvings(struct graph *graph);
void tags_apply(struct graph *graph);

#endif
