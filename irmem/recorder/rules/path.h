/* Says who holds an object, in the compiler's terms. */
#ifndef IRMEM_RECORDER_RULES_PATH_H
#define IRMEM_RECORDER_RULES_PATH_H

#include "recorder/census/graph.h"

/* What a finding says of an object, but for its unit and its bytes. */
struct example {
   uint64_t group_key; /* of its type, site and name */
   uint32_t type, site;
   const char *name;
   const char *steps; /* one a line, towards its owner: "colour\nsymbol table" */
};

/* The id of the object's example, which holds for the whole run. */
uint32_t path_find_example(struct graph *graph, const struct object *object, uint16_t type);
const struct example *path_example(uint32_t id);

/* Writes the steps and then the unit that they lead to, if it is one: "shader 2 (vertex)". */
void path_end_at_unit(const char *steps, const struct census_unit *unit, char *path, size_t room);

#endif
