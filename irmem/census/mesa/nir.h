/* NIR shaders, and what each contains. */
#ifndef IRMEM_CENSUS_MESA_NIR_H
#define IRMEM_CENSUS_MESA_NIR_H

#include "census/mesa/nir_queue.h"

/* See mesa_hints(). */
bool nir_could_be_function(const struct object *block);

/* Finds the nir_shaders, and does nir_queue_walk(). Needs shaders. */
void nir_walk_shaders(struct graph *graph, struct nir_queue *all, struct job meanwhile);

/* Then makes each an owner, decodes all other gc slabs, and frees `all`. */
void nir_add_owners(struct graph *graph, struct nir_queue *all);

/* Whether a gl_shader with NIR of its own has been seen in this process. */
bool nir_is_kept_by_shaders(void);

#endif
