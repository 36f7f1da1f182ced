/* Loads the live blocks into a whole graph, but for those that a summary stands for. It drops any
 * that turn out to have been freed behind irmem's back. */
#ifndef IRMEM_RECORDER_CENSUS_WHOLE_H
#define IRMEM_RECORDER_CENSUS_WHOLE_H

#include "recorder/census/graph.h"

/* Calls `see` for each, by rising address, while its first bytes are in the cache. No block can be
 * looked up until this returns. All threads must be stopped. */
void whole_load(struct graph *graph, void (*see)(struct graph *graph, struct object *block));

#endif
