/* GLSL IR: the classes derived from ir_instruction, the lists that hold them, and the builtin
 * function library. */
#ifndef IRMEM_CENSUS_MESA_GLSL_IR_H
#define IRMEM_CENSUS_MESA_GLSL_IR_H

#include "census/graph.h"

/* Needs types from RTTI, and shaders. */
void glsl_ir_describe(struct graph *graph);

#endif
