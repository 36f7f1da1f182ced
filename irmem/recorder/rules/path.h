/* Says who holds an object, in the compiler's terms. */
#ifndef IRMEM_RECORDER_RULES_PATH_H
#define IRMEM_RECORDER_RULES_PATH_H

#include "recorder/census/graph.h"

/* Writes one step a line, from the object to its owner: "colour\nsymbol table\nshader 2
 * (vertex)". Steps that do not fit are left out. */
void path_describe(struct graph *graph, const struct object *object, char *path, size_t room);

/* The same from steps that are known, and the unit that they lead to. */
void path_end_at_unit(const char *steps, const struct unit *unit, char *path, size_t room);

#endif
