/* NIR shaders, and what each contains. */
#ifndef IRMEM_CENSUS_MESA_NIR_H
#define IRMEM_CENSUS_MESA_NIR_H

#include "census/graph.h"
#include "census/helper.h"

struct nir_found {
   uint32_t shader;
   uint32_t first_in_tree; /* an index; its `walker` stands for the whole ralloc tree */
   const void *_Atomic walker;
   const char *why;
};

struct nir_shaders {
   VECTOR(struct nir_found) found;
};

/* See mesa_hints(). */
bool nir_could_be_function(const struct object *block);

/* Describes each nir_shader and what it contains. Needs shaders. This thread first runs
 * `meanwhile`, while a helper may have begun: see annex.h for what it can do. */
void nir_walk_shaders(struct graph *graph, struct nir_shaders *all, struct job meanwhile);

/* Then makes each an owner, decodes all other gc slabs, and frees `all`. */
void nir_add_owners(struct graph *graph, struct nir_shaders *all);

/* Whether a gl_shader with NIR of its own has been seen in this process. */
bool nir_is_kept_by_shaders(void);

#endif
