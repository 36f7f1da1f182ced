/* gl_shader_program objects: their GL names, the stages that they have linked, and the shaders that
 * are attached to them. */
#ifndef IRMEM_RECORDER_DECODE_MESA_PROGRAMS_H
#define IRMEM_RECORDER_DECODE_MESA_PROGRAMS_H

#include "recorder/census/attribution.h"
#include "recorder/decode/mesa/shaders.h"

/* All programs of one GL name. Contexts that share nothing can each have one. */
struct program {
   unsigned count;
   unsigned deleted;              /* if any is, the name tells nothing of those that are not */
   const struct handle *handle;   /* if there is only one, and the API has told of it */
   unsigned stages;               /* a bit for each that is linked */
   uint32_t shaders[STAGE_LIMIT]; /* one of the graph's for each stage, or 0 */
};

struct programs {
   VECTOR(struct program) all;
   struct map ids;
};

bool programs_could_be_one(const struct object *block);

/* Makes each an owner, and marks the shaders that it has linked. Needs shaders. */
void programs_find(struct graph *graph, struct programs *programs);

/* Its `count` is 0 if no program has the name. The pointer is valid until the next call. */
struct program *programs_named(struct programs *programs, uint32_t name);

void programs_free(struct programs *programs);

#endif
