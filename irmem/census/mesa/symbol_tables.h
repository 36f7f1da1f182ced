/* glsl_symbol_table objects, and the memory that only their destructors free. */
#ifndef IRMEM_CENSUS_MESA_SYMBOL_TABLES_H
#define IRMEM_CENSUS_MESA_SYMBOL_TABLES_H

#include "census/graph.h"

void symbol_tables_find(struct graph *graph);

#endif
