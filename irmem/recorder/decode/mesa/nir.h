/* NIR shaders, and what each contains. */
#ifndef IRMEM_RECORDER_DECODE_MESA_NIR_H
#define IRMEM_RECORDER_DECODE_MESA_NIR_H

#include "recorder/census/graph.h"

bool nir_could_be_function(const struct object *block);

/* Makes each nir_shader an owner, describes its nodes, and decodes all gc slabs. Needs shaders. */
void nir_describe(struct graph *graph);

#endif
