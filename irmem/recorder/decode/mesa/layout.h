/* What has been found out about the structures of one build of Mesa. An offset or a length is 0
 * until some object has shown it. */
#ifndef IRMEM_RECORDER_DECODE_MESA_LAYOUT_H
#define IRMEM_RECORDER_DECODE_MESA_LAYOUT_H

#include "recorder/census/graph.h"
#include "recorder/decode/field.h"

enum {
   MESA_LARGEST_SHADER = 4096, /* the block of a gl_shader */
   MESA_NIR_STAGE_REACH = 1024,
};

struct mesa_layout {
   /* For each word of a gl_shader: above 0 if it is a field that owns a ralloc tree. */
   int64_t tree_votes[MESA_LARGEST_SHADER / WORD];
   bool shaders_keep_nir; /* in place of GLSL IR */

   struct field slab_live_count;

   size_t glsl_variable_name, glsl_function_name;

   size_t nir_shader_length, nir_shader_functions, nir_shader_name, nir_shader_stage;
   uint32_t nir_stage_votes[MESA_NIR_STAGE_REACH]; /* for each byte of a nir_shader */
   unsigned nir_stage_proofs; /* spans in which the leading byte told copies apart */
   size_t nir_instruction_block, nir_deref_variable, nir_variable_length;

   /* From a vtable to the shortest length that its objects have had in a linear buffer. */
   struct map class_lengths;
};

/* That of the build which allocated the object. */
struct mesa_layout *mesa_layout_of(const struct object *object);

#endif
