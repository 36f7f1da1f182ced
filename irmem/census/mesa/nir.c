/* A nir_shader is the parent of its functions, each of which points back at it. */
#include "census/mesa/nir.h"

#include "census/hints.h"
#include "census/links.h"
#include "census/mesa/gc_slabs.h"
#include "census/mesa/nir_nodes.h"
#include "census/mesa/nir_walk.h"
#include "census/owners.h"

enum {
   SMALLEST_FUNCTION = 48,
   LARGEST_FUNCTION = 256,
   SMALLEST_SHADER = 192,
   LARGEST_SHADER = 4096,
};

/* 0 until a shader with a function has shown them. */
static size_t functions_offset, shader_length;
static bool kept_by_shaders;

/* From Mesa 24.3 a gl_shader keeps NIR in place of GLSL IR. It is complete once the gl_shader
 * points to it, and nothing changes it afterwards. */
static void
add_owner(struct graph *graph, struct object *shader, const char *why)
{
   struct owner *compiled = &graph->owners.items[owners_above(graph, shader)];
   const uint32_t gl_shader = compiled->shader;
   enum owner_state state = OWNER_UNSURE;

   if (gl_shader) {
      kept_by_shaders = true;
      state = compiled->state == OWNER_IN_FLIGHT ? OWNER_IN_FLIGHT
              : why                              ? OWNER_UNREADABLE
                                                 : OWNER_AT_REST;
      if (compiled->state == OWNER_PLAIN)
         compiled->state = OWNER_AT_REST;
   }
   struct owner *owner = owners_add(graph, shader, gl_shader ? "shaders" : "other NIR", state);
   owner->shader = gl_shader;
   owner->why = why;
   owner->is_nir = true;
}

static void
set_shader_type(struct object *shader)
{
   static uint16_t type;

   type = type ? type : types_intern("nir_shader", TYPE_OBJECT);
   object_set_type(shader, type, IRMEM_IR_ROOT);
}

bool
nir_could_be_function(const struct object *block)
{
   return object_length(block) - SMALLEST_FUNCTION <= LARGEST_FUNCTION - SMALLEST_FUNCTION &&
          links_is_parent(block, object_word(block, NIR_FUNCTION_SHADER));
}

static bool
is_first_function(const struct graph *graph, const struct object *block)
{
   const struct object *shader = graph_parent(graph, block);

   if (block->roles || graph->hints.items[graph_id(graph, block)] & HINT_VTABLE || shader->roles ||
       shader->owner || shader->is_described ||
       object_length(shader) - SMALLEST_SHADER > LARGEST_SHADER - SMALLEST_SHADER ||
       object_word(block, NIR_FUNCTION_SHADER) != object_address(shader))
      return false;

   const size_t offset = object_word(block, NIR_PREV) - object_address(shader);
   if (offset >= object_length(shader) || object_word(shader, offset) != object_address(block) ||
       !nir_is_list(graph, shader, offset))
      return false;
   functions_offset = offset;
   shader_length = object_length(shader);
   return true;
}

static void
find_shaders(struct graph *graph, struct nir_queue *all)
{
   struct hinted hinted = {.hint = HINT_NIR_FUNCTION};
   struct map trees = {0};

   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      if (!is_first_function(graph, graph_object(graph, id)))
         continue;
      struct object *shader = graph_parent(graph, graph_object(graph, id));
      uint32_t *first = must(map_at(&trees, graph_id(graph, graph_root(graph, shader))));
      set_shader_type(shader);
      *first = *first ? *first : all->found.count + 1;
      *must(vector_push(&all->found)) =
         (struct nir_found){.shader = graph_id(graph, shader), .first_in_tree = *first - 1};
   }
   map_free(&trees);
}

void
nir_walk_shaders(struct graph *graph, struct nir_queue *all, struct job meanwhile)
{
   nir_nodes_begin(graph);
   gc_slabs_begin();
   find_shaders(graph, all);
   all->functions_offset = functions_offset;
   nir_queue_walk(graph, all, meanwhile);
}

/* A context that its parent starts with is that of a shader: one with no function, or one whose
 * layout is new. */
static void
add_stray_context(struct graph *graph, uint32_t context)
{
   const uint32_t id = graph_object(graph, context)->parent;
   struct object *shader = graph_object(graph, id);
   const bool is_shader =
      !shader->owner && !shader->roles && gc_slabs_context_of(graph, shader) == context;

   if (is_shader && object_length(shader) == shader_length &&
       nir_is_list(graph, shader, functions_offset)) {
      struct nir_found found = {.shader = id};
      set_shader_type(shader);
      nir_queue_walk_one(graph, functions_offset, &found);
      add_owner(graph, graph_object(graph, id), found.why);
      return;
   }
   if (is_shader)
      add_owner(graph, shader, nir_unknown_layout);
   gc_slabs_decode(graph, context);
}

void
nir_add_owners(struct graph *graph, struct nir_queue *all)
{
   struct hinted hinted = {.hint = HINT_CONTAINER, .seldom_reads = true};

   for (size_t i = 0; i < all->found.count; i++)
      add_owner(graph, graph_object(graph, all->found.items[i].shader), all->found.items[i].why);
   vector_free(&all->found);
   for (uint32_t id; (id = hints_next(graph, &hinted));) {
      if (gc_slabs_is_waiting(graph, graph_object(graph, id)))
         add_stray_context(graph, graph_object(graph, id)->parent);
   }
}

bool
nir_is_kept_by_shaders(void)
{
   return kept_by_shaders;
}
