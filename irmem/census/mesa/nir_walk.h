/* Goes through one NIR shader, and describes all that it contains or still owns. */
#ifndef IRMEM_CENSUS_MESA_NIR_WALK_H
#define IRMEM_CENSUS_MESA_NIR_WALK_H

#include "census/graph.h"

extern const char nir_unknown_layout[];

/* Set the first two, and free `pending` after the last shader. */
struct nir_walk {
   struct graph *graph;     /* can be an annex */
   size_t functions_offset; /* of the list of them in a shader */
   const struct object *shader;
   bool is_lowered;
   const char *why;
   VECTOR(uint32_t) pending;
};

/* Returns why the shader cannot be judged, or NULL. */
const char *nir_walk_shader(struct nir_walk *walk, uint32_t id);

#endif
