/* What variables of GLSL IR and NIR have in common. */
#ifndef IRMEM_RECORDER_DECODE_MESA_VARIABLES_H
#define IRMEM_RECORDER_DECODE_MESA_VARIABLES_H

#include "recorder/census/graph.h"
#include "recorder/decode/field.h"

/* Learns the field that points to an identifier, in a variable or a function. */
void variables_learn_name(const struct graph *graph, struct field *name, const struct object *node);

/* The roles of a variable. It also marks a name that is the variable's own, which spares
 * edges_find_names() from fetching both again. */
unsigned variables_read_name(struct graph *graph, const struct field *name,
                             struct object *variable);

#endif
