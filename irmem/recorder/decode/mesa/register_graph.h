/* The interference graph of the register allocator that several back ends share. */
#ifndef IRMEM_RECORDER_DECODE_MESA_REGISTER_GRAPH_H
#define IRMEM_RECORDER_DECODE_MESA_REGISTER_GRAPH_H

#include "recorder/census/graph.h"

/* Gives a type to an object of ralloc's that is an ra_graph, and to its nodes. Returns whether it
 * is one. */
bool register_graph_describe(struct graph *graph, struct object *object);

#endif
