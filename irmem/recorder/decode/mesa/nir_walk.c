/* All that a shader contains hangs from exec_lists, which are found by their shape. The walk that
 * gives nodes their types also marks them as contained, so NIR needs no tracer but for names. */
#include "recorder/decode/mesa/nir_walk.h"

#include "recorder/census/inner.h"
#include "recorder/census/owners.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/mesa/gc_slabs.h"
#include "recorder/decode/mesa/nir_instructions.h"
#include "recorder/decode/mesa/nir_nodes.h"

const char nir_unknown_layout[] = "the layout of NIR could not be learned";
static const char mismatch[] = "some NIR has links that do not match";

struct nir_walk {
   struct graph *graph;
   struct mesa_layout *layout;
   const struct object *shader;
   bool is_lowered;
   const char *why;
   id_list pending; /* control flow whose insides are still to be walked */
   id_list instructions;
};

struct cursor {
   uintptr_t at, from, end;
};

static struct cursor
list_start(const struct object *holder, size_t offset)
{
   const uintptr_t head = object_address(holder) + offset;
   return (struct cursor){object_word(holder, offset), head, head + 2 * WORD};
}

/* The list's next node, now marked as contained, or NULL. */
static struct object *
list_next(struct nir_walk *walk, struct cursor *cursor)
{
   if (cursor->at == cursor->end)
      return NULL;

   struct object *node = graph_find(walk->graph, cursor->at);
   /* An instruction can have a record of debug information in front of it. */
   if (node && graph_is_inner(walk->graph, node) && cursor->at > object_address(node) &&
       cursor->at - node->start <= UINT8_MAX &&
       object_word(node, cursor->at - object_address(node) + NIR_PREV) == cursor->from) {
      walk->layout->nir_instruction_prefix = cursor->at - object_address(node);
      node->payload = cursor->at - node->start;
   }
   if (!node || object_is_container(node) || object_address(node) != cursor->at ||
       node->marks & OBJECT_CONTAINED || object_word(node, NIR_PREV) != cursor->from) {
      walk->why = mismatch;
      return NULL;
   }
   node->marks |= OBJECT_CONTAINED;
   *cursor = (struct cursor){object_word(node, NIR_NEXT), cursor->at, cursor->end};
   return node;
}

/* The kind must be what the node's place makes it. That is NIR_IF for a loop too. */
static void
add_control(struct nir_walk *walk, struct object *node, enum nir_control_kind expected)
{
   const unsigned kind = field_byte(&walk->layout->nir_control_kind, node);

   node->marks |= OBJECT_CONTAINED;
   if ((kind == NIR_LOOP ? NIR_IF : kind) != expected) {
      walk->why = nir_unknown_layout;
      return;
   }
   nir_nodes_add_control(node, kind);
   *must(vector_push(&walk->pending)) = graph_id(walk->graph, node);
}

/* The first node of a list of the holder's that points back at it. */
static const struct object *
first_block_of(const struct graph *graph, const struct object *holder)
{
   for (size_t offset = 0; offset < object_length(holder); offset += WORD) {
      const struct object *first =
         nir_is_list(graph, holder, offset) ? graph_pointee(graph, holder, offset) : NULL;
      if (first && field_points_to(first, holder))
         return first;
   }
   return NULL;
}

struct object *
nir_walk_body_of(const struct graph *graph, const struct object *function)
{
   for (size_t offset = NIR_LINKS; offset < object_length(function); offset += WORD) {
      struct object *impl = graph_pointee(graph, function, offset);
      if (impl && impl != graph_parent(graph, function) && !(impl->marks & OBJECT_CONTAINED) &&
          field_points_to(impl, function) && first_block_of(graph, impl))
         return impl;
   }
   return NULL;
}

static void
add_function(struct nir_walk *walk, struct object *function)
{
   struct object *impl = nir_walk_body_of(walk->graph, function);
   const struct object *block = impl ? first_block_of(walk->graph, impl) : NULL;

   nir_nodes_add_function(function);
   if (!block)
      return;
   field_learn(&walk->layout->nir_control_kind, at, NIR_LINKS, object_length(impl), 1,
               (uint8_t)object_u32(impl, at) == NIR_IMPL &&
                  !field_is_in_pointer(walk->graph, impl, at) &&
                  (uint8_t)object_u32(block, at) == NIR_BLOCK);
   field_learn_pointer(&walk->layout->nir_control_parent, block, impl);
   add_control(walk, impl, NIR_IMPL);
}

/* A list of control flow starts with a block, and has one after each `if` and loop. */
static void
walk_lists(struct nir_walk *walk, const struct object *holder)
{
   struct mesa_layout *layout = walk->layout;

   for (size_t offset = 0; offset < object_length(holder); offset += WORD) {
      if (!nir_is_list(walk->graph, holder, offset))
         continue;

      struct cursor cursor = list_start(holder, offset);
      size_t count = 0;
      for (struct object *node; (node = list_next(walk, &cursor)); count++) {
         if (holder == walk->shader && offset == field_offset(&layout->nir_shader_functions))
            add_function(walk, node);
         else if (field_word(&layout->nir_control_parent, node) == object_address(holder))
            add_control(walk, node, count % 2 ? NIR_IF : NIR_BLOCK);
         else
            nir_nodes_add_variable(walk->graph, layout, node, holder != walk->shader,
                                   walk->is_lowered);
      }
   }
}

static void
walk_block(struct nir_walk *walk, const struct object *block)
{
   struct field *list = &walk->layout->nir_block_instructions;

   field_learn(list, at, NIR_LINKS, object_length(block), WORD,
               nir_is_list(walk->graph, block, at));
   struct cursor cursor = list_start(block, field_offset(list));
   for (struct object *instruction; (instruction = list_next(walk, &cursor));) {
      if (!field_learn_pointer(&walk->layout->nir_instruction_block, instruction, block))
         walk->why = nir_unknown_layout;
      *must(vector_push(&walk->instructions)) = graph_id(walk->graph, instruction);
   }
}

static void
walk_control(struct nir_walk *walk, const struct object *node)
{
   const unsigned kind = field_byte(&walk->layout->nir_control_kind, node);

   if (kind == NIR_BLOCK)
      walk_block(walk, node);
   else
      walk_lists(walk, node);

   /* A function's last block is on no list. */
   for (size_t offset = NIR_LINKS; kind == NIR_IMPL && offset < object_length(node);
        offset += WORD) {
      struct object *end = graph_pointee(walk->graph, node, offset);
      if (end && !(end->marks & OBJECT_CONTAINED) &&
          field_word(&walk->layout->nir_control_parent, end) == object_address(node))
         add_control(walk, end, NIR_BLOCK);
   }
}

/* Its slabs are decoded, walked and bundled in one go, while they are in the cache. */
const char *
nir_walk_shader(struct graph *graph, uint32_t id)
{
   const size_t first_container = graph->containers.count;
   const uint32_t context = gc_slabs_context_of(graph, graph_object(graph, id));
   const bool slabs_agree = !context || gc_slabs_decode(graph, context);
   struct object *shader = graph_object(graph, id);
   struct nir_walk walk = {.graph = graph,
                           .layout = mesa_layout_of(shader),
                           .shader = shader,
                           .is_lowered = !graph->owners.items[owners_above(graph, shader)].unit};

   /* Many shaders have no use for these two, so they can be found late in a run. */
   walk.layout->nir_phi_of_source.ir = walk.layout->nir_deref_variable.ir = IR_NIR;
   walk_lists(&walk, shader);
   for (size_t i = 0; i < walk.pending.count; i++)
      walk_control(&walk, graph_object(graph, walk.pending.items[i]));
   if (!nir_instructions_add(graph, walk.layout, &walk.instructions, walk.is_lowered))
      walk.why = nir_unknown_layout;
   /* Builtins are known by their names. */
   if (!walk.is_lowered && walk.layout->nir_variable_length &&
       !field_is_known(&walk.layout->nir_variable_name))
      walk.why = nir_unknown_layout;
   vector_free(&walk.pending);
   vector_free(&walk.instructions);
   nir_nodes_add_removed(graph, walk.layout, shader, context ? graph_object(graph, context) : NULL);
   inner_bundle(graph, first_container);
   return slabs_agree ? walk.why : gc_slabs_unknown;
}
