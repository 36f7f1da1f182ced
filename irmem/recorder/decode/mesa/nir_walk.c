/* All that a shader contains hangs from exec_lists, which are found by their shape. The walk that
 * gives nodes their types also marks them as contained, so NIR needs no tracer but for names. */
#include "recorder/decode/mesa/nir_walk.h"

#include "recorder/census/inner.h"
#include "recorder/census/owners.h"
#include "recorder/decode/mesa/gc_slabs.h"
#include "recorder/decode/mesa/nir_nodes.h"

const char nir_unknown_layout[] = "some NIR has a layout that could not be made out";
static const char mismatch[] = "some NIR has links that do not match";

struct nir_walk {
   struct graph *graph;
   struct mesa_layout *layout;
   const struct object *shader;
   bool is_lowered;
   const char *why;
   id_list pending; /* control flow whose insides are still to be walked */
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
       cursor->at - node->start <= UINT8_MAX)
      node->payload = cursor->at - node->start;
   if (!node || object_is_container(node) || object_address(node) != cursor->at ||
       node->marks & OBJECT_CONTAINED || object_word(node, NIR_PREV) != cursor->from) {
      walk->why = mismatch;
      return NULL;
   }
   node->marks |= OBJECT_CONTAINED;
   *cursor = (struct cursor){object_word(node, NIR_NEXT), cursor->at, cursor->end};
   return node;
}

static void
add_control(struct nir_walk *walk, struct object *node)
{
   const uint32_t kind = object_u32(node, NIR_CONTROL_KIND);

   node->marks |= OBJECT_CONTAINED;
   if (kind >= NIR_CONTROL_KINDS) {
      walk->why = nir_unknown_layout;
      return;
   }
   nir_nodes_add_control(node, kind);
   *must(vector_push(&walk->pending)) = graph_id(walk->graph, node);
}

/* The first node of a kind that `holder` points to, that points back, and that is on no list. */
static void
add_unlisted(struct nir_walk *walk, const struct object *holder, enum nir_control_kind kind,
             size_t back_offset)
{
   for (size_t offset = 4 * WORD; offset < object_length(holder); offset += WORD) {
      struct object *node = graph_pointee(walk->graph, holder, offset);
      if (node && !(node->marks & OBJECT_CONTAINED) && object_u32(node, NIR_CONTROL_KIND) == kind &&
          object_word(node, back_offset) == object_address(holder)) {
         add_control(walk, node);
         return;
      }
   }
}

static void
walk_lists(struct nir_walk *walk, const struct object *holder)
{
   for (size_t offset = 0; offset < object_length(holder); offset += WORD) {
      if (!nir_is_list(walk->graph, holder, offset))
         continue;

      struct cursor cursor = list_start(holder, offset);
      for (struct object *node; (node = list_next(walk, &cursor));) {
         if (holder == walk->shader && offset == walk->layout->nir_shader_functions) {
            nir_nodes_add_function(node);
            add_unlisted(walk, node, NIR_IMPL, NIR_IMPL_FUNCTION);
         } else if (object_word(node, NIR_CONTROL_PARENT) == object_address(holder)) {
            add_control(walk, node);
         } else {
            nir_nodes_add_variable_or_register(walk->graph, walk->layout, node, walk->is_lowered);
         }
      }
      offset += NIR_LIST_SIZE - WORD;
   }
}

static void
walk_control(struct nir_walk *walk, const struct object *node)
{
   const uint32_t kind = object_u32(node, NIR_CONTROL_KIND);

   if (kind == NIR_BLOCK) {
      struct cursor cursor = list_start(node, NIR_BLOCK_INSTRUCTIONS);
      for (struct object *instruction; (instruction = list_next(walk, &cursor));) {
         if (!nir_nodes_add_instruction(walk->graph, walk->layout, instruction, node))
            walk->why = nir_unknown_layout;
      }
      return;
   }
   walk_lists(walk, node);
   if (kind == NIR_IMPL)
      add_unlisted(walk, node, NIR_BLOCK, NIR_CONTROL_PARENT);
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
                           .is_lowered = !graph->owners.items[owners_above(graph, shader)].unit,
                           .why = slabs_agree ? NULL : nir_unknown_layout};

   walk_lists(&walk, shader);
   for (size_t i = 0; i < walk.pending.count; i++)
      walk_control(&walk, graph_object(graph, walk.pending.items[i]));
   vector_free(&walk.pending);
   nir_nodes_add_removed(graph, walk.layout, shader, context ? graph_object(graph, context) : NULL);
   inner_bundle(graph, first_container);
   return walk.why;
}
