/* What variables of GLSL IR and NIR have in common. */
#ifndef IRMEM_RECORDER_DECODE_MESA_VARIABLES_H
#define IRMEM_RECORDER_DECODE_MESA_VARIABLES_H

#include "recorder/census/graph.h"

/* The roles of a variable whose name is at the address. It also marks a name that is the variable's
 * own, which spares edges_find_names() from fetching both again. */
unsigned variables_read_name(struct graph *graph, struct object *variable, uintptr_t address);

#endif
