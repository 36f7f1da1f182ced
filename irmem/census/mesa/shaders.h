/* gl_shader objects: their GL names, stages and sources, and whether they are being compiled. */
#ifndef IRMEM_CENSUS_MESA_SHADERS_H
#define IRMEM_CENSUS_MESA_SHADERS_H

#include "census/graph.h"

/* Makes each an owner and a shader of the graph. It adopts its source, and any ralloc root that it
 * points to. A shader stays OWNER_PLAIN until some IR is found in it. */
void shaders_find(struct graph *graph);

#endif
