#include "decode/decode.h"

#include "census/compiler.h"
#include "census/edges.h"
#include "census/owners.h"
#include "decode/mesa/mesa.h"
#include "decode/ralloc/ralloc.h"
#include "decode/rtti.h"
#include "decode/tags.h"

_Static_assert((int)IR_KINDS <= (int)IR_KIND_LIMIT, "the census must have room for each");

const struct ir_traits decode_irs[IR_KINDS] = {
   [IR_GLSL] = {"glsl", "IR", mesa_glsl_variable, false},
   [IR_NIR] = {"nir", "NIR", mesa_nir_variable, true},
};

const char decode_shared_library[] = "builtin function library";

static const struct decoder *const decoders[] = {&tags_decoder, &rtti_decoder, &mesa_decoder};

enum {
   DECODER_COUNT = sizeof(decoders) / sizeof(decoders[0]) /* NOLINT(bugprone-sizeof-expression) */
};

void *
decoder_learned(learned_by_module *learned, const struct object *object, size_t size)
{
   const uint32_t module = compiler_module_of(object->site);

   must(vector_reserve(learned, module + 1));
   if (!learned->items[module])
      learned->items[module] = must(memory_alloc(size));
   return learned->items[module];
}

void
decode_note_block(struct graph *graph, struct object *block)
{
   unsigned hints = 0;

   for (size_t i = 0; i < DECODER_COUNT; i++)
      hints |= decoders[i]->hints ? decoders[i]->hints(block) : 0;
   graph->hints.items[graph_id(graph, block)] = hints;
}

static void
begin(struct graph *graph, bool whole)
{
   graph_init(graph, whole);
   for (size_t i = 0; i < DECODER_COUNT; i++) {
      if (decoders[i]->begin)
         decoders[i]->begin();
   }
}

static void
take_steps(struct graph *graph)
{
   for (enum decode_step step = 0; step < DECODE_STEPS; step++) {
      if (step == DECODE_REST)
         edges_find_names(graph);
      for (size_t i = 0; i < DECODER_COUNT; i++) {
         if (decoders[i]->steps[step])
            decoders[i]->steps[step](graph);
      }
   }
   owners_spread(graph);
}

void
decode_heap(struct graph *graph)
{
   begin(graph, true);
   ralloc_load_heap(graph);
   take_steps(graph);
}

void
decode_tree(struct graph *graph, uintptr_t block)
{
   begin(graph, false);
   ralloc_pull_block(graph, block);
   take_steps(graph);
}
