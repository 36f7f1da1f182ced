#include "recorder/decode/mesa/mesa.h"

#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/gc_slabs.h"
#include "recorder/decode/mesa/glsl_ir.h"
#include "recorder/decode/mesa/instruction_parts.h"
#include "recorder/decode/mesa/layout.h"
#include "recorder/decode/mesa/linear_buffers.h"
#include "recorder/decode/mesa/nir.h"
#include "recorder/decode/mesa/nir_copies.h"
#include "recorder/decode/mesa/symbol_tables.h"
#include "recorder/decode/mesa/utilities.h"
#include "recorder/decode/mesa/version.h"
#include "recorder/decode/mesa/vulkan_types.h"
#include "recorder/decode/ralloc/links.h"

const char mesa_glsl_variable[] = "ir_variable", mesa_nir_variable[] = "nir_variable";

/* Samples are taken in the middle of a compile, and of parts of trees. What they seem to show must
 * not mislead a graph that is judged. */
static learned_by_module judged_layouts, sampled_layouts, *layouts = &judged_layouts;

static void
choose_layouts(const struct graph *graph)
{
   layouts = graph->is_sample ? &sampled_layouts : &judged_layouts;
}

struct mesa_layout *
mesa_layout_of(const struct object *object)
{
   return decoder_learned(layouts, object, sizeof(struct mesa_layout));
}

const struct mesa_layout *
mesa_judged_layout_of(const struct object *object)
{
   return decoder_learned(&judged_layouts, object, sizeof(struct mesa_layout));
}

static bool
has_child(const struct object *block)
{
   const uintptr_t *links = links_of(block);
   return links && links[LINK_CHILD];
}

static unsigned
hints_of(struct object *block)
{
   if (!block->is_ralloc && !block->type)
      block->type = vulkan_types_find(block);
   if (!block->is_ralloc)
      return block->size == VERSION_BUFFER_SIZE ? HINT_VERSION : 0;
   return (shaders_could_be_one(block) ? HINT_SHADER : 0) |
          (symbol_tables_could_be_one(block) ? HINT_SYMBOL_TABLE : 0) |
          (linear_buffers_could_be_one(block) ? HINT_LINEAR_BUFFER : 0) |
          (has_child(block) && gc_slabs_empty_lists(block) ? HINT_GC_CONTEXT : 0) |
          (nir_could_be_function(block) ? HINT_NIR_FUNCTION : 0) |
          (programs_could_be_one(block) ? HINT_PROGRAM : 0);
}

static void
find_owners(struct graph *graph)
{
   shaders_find(graph);
   symbol_tables_find(graph);
   if (graph->is_sample) {
      linear_buffers_pull_latest(graph);
      instruction_parts_pull(graph);
   }
}

static void
describe_ir(struct graph *graph)
{
   struct programs programs = {0};

   glsl_ir_describe(graph);
   nir_describe(graph);
   programs_find(graph, &programs);
   nir_copies_assign(graph, &programs);
   programs_free(&programs);
}

static void
describe_rest(struct graph *graph)
{
   utilities_describe(graph);
   version_find(graph);
}

const struct decoder mesa_decoder = {.begin = choose_layouts,
                                     .hints = hints_of,
                                     .steps = {[DECODE_OWNERS] = find_owners,
                                               [DECODE_CONTAINERS] = linear_buffers_decode,
                                               [DECODE_IR] = describe_ir,
                                               [DECODE_REST] = describe_rest}};
