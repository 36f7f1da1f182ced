/* What has been learned of the structures of one build of Mesa. */
#ifndef IRMEM_RECORDER_DECODE_MESA_LAYOUT_H
#define IRMEM_RECORDER_DECODE_MESA_LAYOUT_H

#include "recorder/census/graph.h"
#include "recorder/decode/field.h"

enum {
   MESA_LARGEST_SHADER = 4096, /* the block of a gl_shader */
   MESA_NIR_STAGE_REACH = 1024,
};

/* Where an object of GL has the number that marks its kind, and its name. */
struct gl_object_layout {
   struct field mark, name;
};

struct mesa_layout {
   /* For each word of a gl_shader: above 0 if it is a field that owns a ralloc tree. */
   int64_t tree_votes[MESA_LARGEST_SHADER / WORD];
   bool shaders_keep_nir; /* in place of GLSL IR */

   struct field slab_live_count;
   uint16_t slab_first_slot, slot_sizes[UINT8_MAX + 1]; /* by bucket */
   uint32_t slabs_read, slabs_unread;

   struct gl_object_layout shader, program;

   struct field glsl_links, glsl_variable_name, glsl_function_name;

   struct field nir_shader_functions, nir_function_shader, nir_control_parent, nir_control_kind;
   struct field nir_block_instructions, nir_instruction_block, nir_instruction_kind;
   struct field nir_deref_variable, nir_variable_name, nir_variable_type, nir_phi_of_source;
   size_t nir_shader_length, nir_variable_length, nir_instruction_prefix;

   size_t nir_shader_name, nir_shader_stage;       /* 0 until some shader has shown it */
   uint32_t nir_stage_votes[MESA_NIR_STAGE_REACH]; /* for each byte of a nir_shader */
   unsigned nir_stage_proofs; /* spans in which the leading byte told copies apart */

   /* From a vtable to the shortest length that its objects have had in a linear buffer. */
   struct map class_lengths;
};

/* That of the build which allocated the object. */
struct mesa_layout *mesa_layout_of(const struct object *object);

/* The same without what samples have shown. */
const struct mesa_layout *mesa_judged_layout_of(const struct object *object);

#endif
