/* Goes through one NIR shader, and describes all that it contains or still owns. */
#ifndef IRMEM_RECORDER_DECODE_MESA_NIR_WALK_H
#define IRMEM_RECORDER_DECODE_MESA_NIR_WALK_H

#include "recorder/census/graph.h"

extern const char nir_unknown_layout[];

/* The nir_function_impl of what may be a function, or NULL. */
struct object *nir_walk_body_of(const struct graph *graph, const struct object *function);

/* Returns why the shader cannot be judged, or NULL. */
const char *nir_walk_shader(struct graph *graph, uint32_t id);

#endif
