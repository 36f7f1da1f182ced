/* NIR shaders, and what each contains. */
#ifndef IRMEM_CENSUS_MESA_NIR_H
#define IRMEM_CENSUS_MESA_NIR_H

#include "census/graph.h"

/* See mesa_hints(). */
bool nir_could_be_function(const struct object *block);

/* Makes each nir_shader an owner, and decodes all gc slabs. Needs shaders. */
void nir_describe(struct graph *graph);

/* Whether a gl_shader with NIR of its own has been seen in this process. */
bool nir_is_kept_by_shaders(void);

#endif
