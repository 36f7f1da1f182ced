/* Brings every recorded block into a graph. One that turns out to have been freed behind irmem's
 * back is dropped from the books instead. */
#ifndef IRMEM_CENSUS_WHOLE_H
#define IRMEM_CENSUS_WHOLE_H

#include "census/graph.h"

/* Calls `see` for each block as it is added, and is in the cache. */
void whole_load(struct graph *graph, void (*see)(struct graph *graph, struct object *block));

#endif
