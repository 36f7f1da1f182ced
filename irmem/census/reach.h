/* Finds the blocks that the program can still reach, as a conservative collector would. */
#ifndef IRMEM_CENSUS_REACH_H
#define IRMEM_CENSUS_REACH_H

#include "census/graph.h"

/* Sets OBJECT_REACHED on blocks of a whole graph. The calling thread's stack counts from
 * `stack_top` up. False if the process's memory could not be listed or read. */
bool reach_mark(struct graph *graph, uintptr_t stack_top);

#endif
