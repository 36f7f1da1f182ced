/* What is known by its links to the instructions of a back end (instructions.h): the basic blocks
 * that list them, and operands that are objects of their own, as ir3's registers are. */
#ifndef IRMEM_RECORDER_DECODE_MESA_INSTRUCTION_PARTS_H
#define IRMEM_RECORDER_DECODE_MESA_INSTRUCTION_PARTS_H

#include "recorder/census/graph.h"

#define INSTRUCTION_PARTS_BLOCK "back-end block"

/* Adds to a sample the would-be instructions that its blocks are linked with. */
void instruction_parts_pull(struct graph *graph);

/* Gives a type to an object of ralloc's that is one of those. Instructions have theirs by now. */
void instruction_parts_describe(struct graph *graph, struct object *object);

#endif
