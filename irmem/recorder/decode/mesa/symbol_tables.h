/* glsl_symbol_table objects, and the memory that only their destructors free. */
#ifndef IRMEM_RECORDER_DECODE_MESA_SYMBOL_TABLES_H
#define IRMEM_RECORDER_DECODE_MESA_SYMBOL_TABLES_H

#include "recorder/census/graph.h"

bool symbol_tables_could_be_one(const struct object *block);

/* Each adopts the memory of its C table. */
void symbol_tables_find(struct graph *graph);

#endif
