/* Gives each nir_shader to the shader that it is a copy of. Its program or pipeline is the one
 * whose span made it. GL's linker also names a stage's NIR "GLSL<program>", and every clone keeps
 * the name, which tells it from the driver's own shaders.
 *
 * The stage is a byte of the nir_shader: the first that is, in nearly all shaders, a stage that
 * their program has, and is not always 0. */
#include "recorder/decode/mesa/nir_copies.h"

#include "recorder/decode/mesa/layout.h"

#include <stdlib.h>

enum {
   AFTER_NAME_AND_LABEL = 2 * WORD,
   STAGE_CANDIDATES = 64,
   ENOUGH_PROOFS = 16,
};

static const char unknown_stages[] = "the stages of some NIR could not be made out";

struct copy {
   uint32_t owner, program;
   const struct handle *handle; /* NULL if only the name tells of the program */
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

static bool
has_several(unsigned stages)
{
   return stages & (stages - 1);
}

static unsigned
stages_of(const struct handle *handle)
{
   unsigned stages = 0;

   for (size_t i = 0; i < handle->sources->count; i++)
      stages |= 1u << handle->sources->items[i].stage;
   return stages & ~(1u << STAGE_UNKNOWN);
}

/* The stages that a byte would give the copies. A pointer's bytes are often small by chance. */
static unsigned
stages_by_byte(const struct graph *graph, const struct copy *copies, size_t count, size_t offset,
               unsigned possible)
{
   const struct object *first = graph_object(graph, graph->owners.items[copies[0].owner].root);
   unsigned seen = 0;

   for (size_t i = 0; i < count && !(seen & ~possible); i++) {
      const unsigned stage = byte_of(graph, &copies[i], offset);
      seen |= 1u << (stage < STAGE_UNKNOWN ? stage : STAGE_UNKNOWN);
   }
   const bool fits = seen > 1 && !(seen & ~possible);
   return fits && !graph_pointee(graph, first, offset / WORD * WORD) ? seen : 0;
}

/* The copies are all of one span. A byte that tells them apart gets two votes. Some drivers keep
 * only one stage, so after a link, one that is the same in all of them gets one. */
static void
vote_on_stage_offset(const struct graph *graph, const struct copy *copies, size_t count)
{
   struct mesa_layout *layout = copies[0].layout;
   uint32_t *votes = layout->nir_stage_votes;
   const unsigned stages = stages_of(copies[0].handle);
   size_t best = 0;

   if (layout->nir_stage_proofs >= ENOUGH_PROOFS || !has_several(stages))
      return;
   for (size_t offset = WORD; offset < MESA_NIR_STAGE_REACH; offset++) {
      const unsigned seen = stages_by_byte(graph, copies, count, offset, stages);
      votes[offset] += has_several(seen) ? 2 : seen && graph->span->kind == SPAN_LINK;
      best = votes[offset] > votes[best] ? offset : best;
   }
   layout->nir_shader_stage = best;
   layout->nir_stage_proofs +=
      best && has_several(stages_by_byte(graph, copies, count, best, stages));
}

static void
assign_to_handle(struct graph *graph, const struct copy *copy)
{
   const struct handle *handle = copy->handle;
   const unsigned stages = stages_of(handle);
   const size_t offset = copy->layout->nir_shader_stage;
   const unsigned stage = offset                           ? byte_of(graph, copy, offset)
                          : stages && !has_several(stages) ? (unsigned)__builtin_ctz(stages)
                                                           : STAGE_UNKNOWN;
   uint32_t unit = 0, shaders = 0;

   for (size_t i = 0; i < handle->sources->count; i++) {
      if (handle->sources->items[i].stage == stage && !shaders++)
         unit = attribution_unit(graph, &handle->sources->items[i]);
   }
   if (unit && !graph->units.items[unit].parent_name && handle->kind != HANDLE_SHADER_OBJECT)
      graph->units.items[unit].parent_name = handle->name;

   struct owner *owner = &graph->owners.items[copy->owner];
   owner->unit = unit;
   owner->handle = handle->id;
   owner->kind = types_intern_owner_kind("linked NIR");
   /* No byte stands out if all copies are vertex shaders. Without those, none is of any stage. */
   if (!offset && has_several(stages) && stages & 1u << STAGE_VERTEX) {
      owner->why = unknown_stages;
      return;
   }
   owner->copy_of =
      hash_add(handle->id, stage < STAGE_UNKNOWN ? stage : STAGE_UNKNOWN + copy->owner);
   /* GL links the shaders of a stage into one. A draw only adds to what the link has left. */
   owner->originals = graph->span && graph->span->kind == SPAN_DRAW ? 0
                      : handle->kind != HANDLE_PROGRAM && shaders   ? shaders
                                                                    : 1;
}

static void
assign_by_name(struct graph *graph, struct program *program, const struct copy *copy)
{
   const size_t stage_offset = copy->layout->nir_shader_stage;
   /* If no byte was ever above 0, all are vertex shaders or the stage cannot be told. */
   const unsigned stage = stage_offset           ? byte_of(graph, copy, stage_offset)
                          : program->stages == 1 ? 0
                                                 : STAGE_LIMIT;
   struct owner *owner = &graph->owners.items[copy->owner];

   if (stage >= STAGE_LIMIT) {
      owner->why = unknown_stages;
      return;
   }
   if (!program->shaders[stage]) {
      program->shaders[stage] = graph->units.count;
      *must(vector_push(&graph->units)) = (struct census_unit){.kind = &attribution_program_shader,
                                                               .parent_name = copy->program,
                                                               .stage = shaders_stage_name(stage)};
   }
   owner->unit = program->shaders[stage];
   owner->kind = types_intern_owner_kind("linked NIR");
   owner->copy_of = (uint64_t)copy->program * STAGE_LIMIT + stage;
   owner->originals = program->deleted ? program->deleted : program->count ? program->count : 1;
}

/* A program binary keeps the name of the program that it was saved from. */
static const struct handle *
handle_of(const struct graph *graph, struct programs *programs, const struct object *shader,
          uint32_t program)
{
   const struct handle *handle = attribution_handle_of(graph, shader);

   if (handle && handle->kind == HANDLE_PROGRAM &&
       !(program == handle->name || (program && handle->source_hash)))
      handle = NULL;
   if (!handle || !handles_is_parent(handle->kind))
      handle = program ? programs_named(programs, program)->handle : NULL;
   return handle && handle->sources ? handle : NULL;
}

void
nir_copies_assign(struct graph *graph, struct programs *programs)
{
   VECTOR(struct copy) copies = {0};

   for (uint32_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      const struct object *shader = graph_object(graph, owner->root);
      if (!owner->is_ir_instance || owner->unit)
         continue;
      const uint32_t program = program_of(graph, shader);
      const struct handle *handle = handle_of(graph, programs, shader, program);
      if (handle || (program && !graph->span))
         *must(vector_push(&copies)) = (struct copy){i, program, handle, mesa_layout_of(shader)};
   }

   if (graph->span && copies.count)
      vote_on_stage_offset(graph, copies.items, copies.count);
   struct map searched = {0};
   vector_foreach(&copies, copy) {
      if (!attribution_is_known() && !(*must(map_at(&searched, (uintptr_t)copy->layout)))++)
         find_stage_offset(graph, programs, copies.items, copies.count, copy->layout);
   }
   map_free(&searched);

   vector_foreach(&copies, copy) {
      if (copy->handle)
         assign_to_handle(graph, copy);
      else
         assign_by_name(graph, programs_named(programs, copy->program), copy);
   }
   vector_free(&copies);
}
