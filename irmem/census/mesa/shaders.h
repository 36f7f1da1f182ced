/* gl_shader objects: their GL names, stages and sources, and whether they are being compiled. */
#ifndef IRMEM_CENSUS_MESA_SHADERS_H
#define IRMEM_CENSUS_MESA_SHADERS_H

#include "census/graph.h"

enum {
   STAGE_LIMIT = 8
};

/* See mesa_hints(). */
bool shaders_could_be_one(const struct object *block);

/* Makes each an owner and a shader of the graph. It adopts its source, and the ralloc root of its
 * NIR. A shader stays OWNER_PLAIN until some IR is found in it. */
void shaders_find(struct graph *graph);

/* Mesa's number for the stage of a gl_shader, and the name of such a number. */
unsigned shaders_stage_index(const struct object *shader);
const char *shaders_stage_name(unsigned index);

#endif
