/* GLSL IR: the classes derived from ir_instruction, the lists that hold them, and the builtin
 * function library. */
#ifndef IRMEM_CENSUS_MESA_GLSL_IR_H
#define IRMEM_CENSUS_MESA_GLSL_IR_H

#include "census/graph.h"

struct glsl_ir {
   struct map signatures; /* how many each root has that is no shader's */
};

/* Finds the nodes. Needs types from RTTI, and shaders. */
void glsl_ir_describe(struct graph *graph, struct glsl_ir *ir);

/* Then finds the library and each shader's IR, and frees `ir`. */
void glsl_ir_find_roots(struct graph *graph, struct glsl_ir *ir);

#endif
