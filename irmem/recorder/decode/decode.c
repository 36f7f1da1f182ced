#include "recorder/decode/decode.h"

#include "recorder/census/attribution.h"
#include "recorder/census/compiler.h"
#include "recorder/census/edges.h"
#include "recorder/census/owners.h"
#include "recorder/decode/arrays.h"
#include "recorder/decode/cxx_objects.h"
#include "recorder/decode/mesa/aco.h"
#include "recorder/decode/mesa/gallium.h"
#include "recorder/decode/mesa/instructions.h"
#include "recorder/decode/mesa/mesa.h"
#include "recorder/decode/ralloc/headers.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/decode/referrers.h"
#include "recorder/decode/rtti.h"
#include "recorder/decode/rust.h"
#include "recorder/decode/tags.h"

_Static_assert((int)IR_KINDS <= (int)IR_KIND_LIMIT, "the census must have room for each");

const struct ir_traits decode_irs[IR_KINDS] = {
   [IR_GLSL] = {"glsl", "IR", mesa_glsl_variable, "other GLSL IR", false},
   [IR_NIR] = {"nir", "NIR", mesa_nir_variable, "other NIR", true},
};

const char decode_shared_library[] = "builtin function library";

static const struct decoder *const decoders[] = {
   &tags_decoder, &rtti_decoder,        &mesa_decoder, &instructions_decoder, &gallium_decoder,
   &aco_decoder,  &cxx_objects_decoder, &rust_decoder, &arrays_decoder};

/* For each block of a sample, and for what the decoders pull into all of it. */
enum {
   MOST_ANCESTORS = 16,
   MOST_NEIGHBOURS = 256
};

enum {
   DECODER_COUNT = sizeof(decoders) / sizeof(decoders[0]) /* NOLINT(bugprone-sizeof-expression) */
};

uint32_t decoder_revision;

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

   for (size_t i = 0; i < DECODER_COUNT && !graph->has_only_trees; i++)
      hints |= decoders[i]->hints ? decoders[i]->hints(block) : 0;
   graph->hints.items[graph_id(graph, block)] = hints;
}

static void
begin(struct graph *graph)
{
   for (size_t i = 0; i < DECODER_COUNT; i++) {
      if (decoders[i]->begin)
         decoders[i]->begin(graph);
   }
}

/* Gives a summarized tree the owner that the decoders would have found from its blocks. An instance
 * of IR that hangs from a unit's tree is that unit's, and makes it one that the rules judge. */
static void
restore_owner(struct graph *graph, struct object *root, const struct summary *summary)
{
   struct owner *above = &graph->owners.items[owners_above(graph, root)];

   object_set_type(root, summary->root_type, summary->root_roles);
   if (!summary->ir) {
      /* Only its children showed that the library's empty context is ralloc's. */
      headers_apply(root, summary->root_header);
      owners_add(graph, root, decode_shared_library, OWNER_PLAIN);
      return;
   }
   if (above->unit && above->state == OWNER_PLAIN)
      above->state = OWNER_AT_REST;
   if (!root->owner) {
      const struct owner unit = *above;
      struct owner *owner =
         unit.unit ? owners_add(graph, root, types_owner_kind(unit.kind), unit.state)
                   : owners_add(graph, root, decode_irs[summary->ir].stray_kind, OWNER_UNSURE);
      owner->unit = unit.unit;
      owner->handle = unit.unit ? unit.handle : 0;
      owner->is_ir_instance = decode_irs[summary->ir].has_instances;
   }
   graph_owner(graph, root)->ir = summary->ir;
}

static void
take_steps(struct graph *graph)
{
   for (enum decode_step step = 0; step < DECODE_STEPS; step++) {
      for (size_t i = 0; step == DECODE_IR && i < graph->summarized.count; i++)
         restore_owner(graph, graph_object(graph, graph->summarized.items[i].root),
                       graph->summarized.items[i].summary);
      if (step == DECODE_REST)
         edges_find_names(graph);
      for (size_t i = 0; i < DECODER_COUNT; i++) {
         if (decoders[i]->steps[step])
            decoders[i]->steps[step](graph);
      }
   }
   if (graph->is_sample)
      return;
   attribution_add_owners(graph);
   owners_spread(graph);
}

static void
decode_whole(struct graph *graph, bool uses_summaries)
{
   graph_init(graph, true);
   graph->uses_summaries = uses_summaries;
   begin(graph);
   ralloc_load_heap(graph);
   attribution_load(graph);
   take_steps(graph);
}

void
decode_heap(struct graph *graph)
{
   decode_whole(graph, false);
}

void
decode_heap_with_summaries(struct graph *graph)
{
   summaries_sweep(decoder_revision);
   decode_whole(graph, true);
}

void
decode_tree(struct graph *graph, uintptr_t block)
{
   graph_init(graph, false);
   begin(graph);
   ralloc_pull_block(graph, block);
   take_steps(graph);
}

bool
decode_sample(struct graph *graph, const uintptr_t *starts, size_t count, uint32_t tree_blocks,
              uint32_t held_blocks)
{
   graph_init(graph, false);
   graph->is_sample = true;
   begin(graph);

   graph->block_limit = tree_blocks;
   for (size_t i = 0; i < count && graph->block_count < tree_blocks; i++)
      ralloc_pull_tree(graph, starts[i]);
   const bool has_trees = graph->block_count < tree_blocks;

   for (size_t i = 0; i < count; i++) {
      graph->block_limit = graph->block_count + MOST_ANCESTORS;
      ralloc_pull_alone(graph, starts[i]);
   }
   graph->block_limit = graph->block_count + held_blocks;
   if (held_blocks)
      referrers_pull(graph);
   graph->block_limit = graph->block_count + MOST_NEIGHBOURS + count;
   take_steps(graph);
   return has_trees;
}

void
decode_span(struct graph *graph, const struct span *span)
{
   graph_init(graph, false);
   graph->span = span;
   begin(graph);
   ralloc_load_entries(graph, span->left.items, span->left.count);
   take_steps(graph);
}
