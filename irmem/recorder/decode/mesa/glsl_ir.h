/* GLSL IR: the classes derived from ir_instruction, the lists that hold them, and the builtin
 * function library. */
#ifndef IRMEM_RECORDER_DECODE_MESA_GLSL_IR_H
#define IRMEM_RECORDER_DECODE_MESA_GLSL_IR_H

#include "recorder/census/graph.h"

/* Finds the nodes, the library and each shader's IR. Needs types from RTTI, and shaders. */
void glsl_ir_describe(struct graph *graph);

#endif
