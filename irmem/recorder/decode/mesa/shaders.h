/* gl_shader objects: their GL names, stages and sources, and whether they are being compiled. */
#ifndef IRMEM_RECORDER_DECODE_MESA_SHADERS_H
#define IRMEM_RECORDER_DECODE_MESA_SHADERS_H

#include "recorder/decode/mesa/layout.h"

enum {
   STAGE_LIMIT = 8
};

bool shaders_could_be_one(const struct object *block);

/* Learns from a block, if it has both. */
void shaders_learn_gl_object(struct gl_object_layout *layout, const struct object *block,
                             uint32_t mark, uint32_t name);

/* Makes each an owner and a unit. It adopts its source, and the ralloc root of its
 * NIR. A shader stays OWNER_PLAIN until some IR is found in it. */
void shaders_find(struct graph *graph);

/* Mesa's number for the stage of a gl_shader, and the name of such a number. */
unsigned shaders_stage_index(const struct object *shader);
const char *shaders_stage_name(unsigned index);

/* Whether a block of this size could be one. */
bool shaders_size_fits(size_t size);

/* A look at one block, for which threads need not be stopped. */
enum shader_probe {
   PROBE_NO_SHADER,
   PROBE_NEW_SHADER,
   PROBE_COMPILED_SHADER
};
enum shader_probe shaders_probe(uintptr_t block);

#endif
