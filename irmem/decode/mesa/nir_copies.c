/* The linker names a stage's NIR "GLSL<program>", and every clone keeps the name. The stage is a
 * byte somewhere behind the name: the first that is, in nearly all shaders, a stage that their
 * program has linked, and is not always 0. */
#include "decode/mesa/nir_copies.h"

#include "decode/mesa/layout.h"

#include <stdlib.h>

enum {
   AFTER_NAME_AND_LABEL = 2 * WORD,
   STAGE_CANDIDATES = 64,
};

struct copy {
   uint32_t owner, program;
   struct mesa_layout *layout;
};

static uint32_t
program_in_name(const struct graph *graph, const struct object *shader, size_t offset)
{
   const struct object *string = graph_pointee(graph, shader, offset);
   char name[16], *end;

   if (!string || graph_parent(graph, string) != shader ||
       !graph_read_text(graph, object_address(string), name, sizeof(name)) ||
       strncmp(name, "GLSL", 4) != 0)
      return 0;
   unsigned long program = strtoul(name + 4, &end, 10);
   return *end ? 0 : program;
}

static uint32_t
program_of(const struct graph *graph, const struct object *shader)
{
   size_t *name_offset = &mesa_layout_of(shader)->nir_shader_name;

   for (size_t offset = WORD; !*name_offset && offset < object_length(shader); offset += WORD) {
      if (program_in_name(graph, shader, offset))
         *name_offset = offset;
   }
   return *name_offset ? program_in_name(graph, shader, *name_offset) : 0;
}

static unsigned
byte_of(const struct graph *graph, const struct copy *copy, size_t offset)
{
   return object_u32(graph_object(graph, graph->owners.items[copy->owner].root), offset) & 0xff;
}

static void
find_stage_offset(const struct graph *graph, struct programs *programs, const struct copy *copies,
                  size_t count, struct mesa_layout *layout)
{
   const size_t first = layout->nir_shader_name + AFTER_NAME_AND_LABEL;

   for (size_t offset = first; offset < first + STAGE_CANDIDATES; offset++) {
      size_t right = 0, wrong = 0, above_zero = 0;
      for (size_t i = 0; i < count && wrong * 16 <= count; i++) {
         if (copies[i].layout != layout)
            continue;
         const unsigned stage = byte_of(graph, &copies[i], offset);
         const unsigned linked = programs_named(programs, copies[i].program)->stages;
         const bool fits = stage < STAGE_LIMIT && linked >> stage & 1;
         right += fits;
         wrong += linked && !fits;
         above_zero += fits && stage;
      }
      if (above_zero && wrong * 16 <= right) {
         layout->nir_shader_stage = offset;
         return;
      }
   }
}

static void
assign(struct graph *graph, struct program *program, const struct copy *copy)
{
   const size_t stage_offset = copy->layout->nir_shader_stage;
   /* If no byte was ever above 0, all are vertex shaders or the stage cannot be told. */
   const unsigned stage = stage_offset           ? byte_of(graph, copy, stage_offset)
                          : program->stages == 1 ? 0
                                                 : STAGE_LIMIT;
   struct owner *owner = &graph->owners.items[copy->owner];

   if (stage >= STAGE_LIMIT) {
      owner->why = "the stages of some NIR could not be made out";
      return;
   }
   if (!program->shaders[stage]) {
      program->shaders[stage] = graph->units.count;
      *must(vector_push(&graph->units)) = (struct unit){
         .kind = &shaders_kind, .parent_name = copy->program, .stage = shaders_stage_name(stage)};
   }
   owner->unit = program->shaders[stage];
   owner->kind = types_intern_owner_kind("linked NIR");
   owner->copy_of = (uint64_t)copy->program * STAGE_LIMIT + stage;
   owner->originals = program->count ? program->count : 1;
}

void
nir_copies_assign(struct graph *graph, struct programs *programs)
{
   VECTOR(struct copy) copies = {0};

   for (uint32_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      const uint32_t program = owner->is_ir_instance && !owner->unit
                                  ? program_of(graph, graph_object(graph, owner->root))
                                  : 0;
      if (program)
         *must(vector_push(&copies)) =
            (struct copy){i, program, mesa_layout_of(graph_object(graph, owner->root))};
   }

   struct map searched = {0};
   vector_foreach(&copies, copy) {
      if (!(*must(map_at(&searched, (uintptr_t)copy->layout)))++)
         find_stage_offset(graph, programs, copies.items, copies.count, copy->layout);
   }
   map_free(&searched);
   for (size_t i = 0; i < copies.count; i++)
      assign(graph, programs_named(programs, copies.items[i].program), &copies.items[i]);
   vector_free(&copies);
}
