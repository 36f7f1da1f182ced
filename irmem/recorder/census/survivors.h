/* Exit's handlers mostly free a few things that all shaders share, and leave the shaders alone.
 * What a census knew of the heap before them then still holds for the blocks that have survived. */
#ifndef IRMEM_RECORDER_CENSUS_SURVIVORS_H
#define IRMEM_RECORDER_CENSUS_SURVIVORS_H

#include "recorder/census/graph.h"

/* Brings a whole graph that has been judged up to date, with no claims on it. A new block gets no
 * type. False, and the graph is as it was, if too much has changed for that. */
bool survivors_update(struct graph *graph);

#endif
