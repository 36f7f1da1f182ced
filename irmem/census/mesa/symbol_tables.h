/* glsl_symbol_table objects, and the memory that only their destructors free. */
#ifndef IRMEM_CENSUS_MESA_SYMBOL_TABLES_H
#define IRMEM_CENSUS_MESA_SYMBOL_TABLES_H

#include "census/graph.h"

/* See mesa_hints(). */
bool symbol_tables_could_be_one(const struct object *block);

void symbol_tables_find(struct graph *graph);

/* Then gives each the memory of its C table. */
void symbol_tables_adopt_parts(struct graph *graph);

#endif
