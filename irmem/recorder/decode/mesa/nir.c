/* A nir_shader is the parent of its functions, each of which points back at it. */
#include "recorder/decode/mesa/nir.h"

#include "recorder/census/owners.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/gc_slabs.h"
#include "recorder/decode/mesa/layout.h"
#include "recorder/decode/mesa/nir_nodes.h"
#include "recorder/decode/mesa/nir_walk.h"
#include "recorder/decode/ralloc/links.h"

enum {
   LARGEST_SHADER = 8192, /* only bounds a search */
};

/* From Mesa 24.3 a gl_shader keeps NIR in place of GLSL IR. It is complete once the gl_shader
 * points to it, and nothing changes it afterwards. */
static void
add_owner(struct graph *graph, struct object *shader, const char *why)
{
   struct owner *compiled = &graph->owners.items[owners_above(graph, shader)];
   const uint32_t gl_shader = compiled->unit, handle = gl_shader ? compiled->handle : 0;
   enum owner_state state = OWNER_UNSURE;

   if (gl_shader) {
      mesa_layout_of(shader)->shaders_keep_nir = true;
      state = compiled->state == OWNER_IN_FLIGHT ? OWNER_IN_FLIGHT
              : why                              ? OWNER_UNREADABLE
                                                 : OWNER_AT_REST;
      if (compiled->state == OWNER_PLAIN)
         compiled->state = OWNER_AT_REST;
   }
   struct owner *owner = owners_add(graph, shader, gl_shader ? "shaders" : "other NIR", state);
   owner->unit = gl_shader;
   owner->handle = handle;
   owner->why = why;
   owner->ir = IR_NIR;
   owner->is_ir_instance = true;
}

static void
set_shader_type(struct object *shader)
{
   static uint16_t type;

   type = type ? type : types_intern("nir_shader", TYPE_OBJECT);
   object_set_type(shader, type, IRMEM_IR_ROOT);
}

/* The first on its list points to the list's head, which is in its parent. */
bool
nir_could_be_function(const struct object *block)
{
   const uintptr_t *links = links_of(block);
   return links && object_word(block, NIR_PREV) - links[LINK_PARENT] < LARGEST_SHADER &&
          links[LINK_PARENT];
}

static bool
has_known_shape(const struct graph *graph, const struct object *shader)
{
   const struct mesa_layout *layout = mesa_layout_of(shader);
   return object_length(shader) == layout->nir_shader_length &&
          nir_is_list(graph, shader, field_offset(&layout->nir_shader_functions));
}

/* Other structures have lists of their children too. It takes a function with a body to show what
 * a shader looks like. */
static bool
is_first_function(const struct graph *graph, const struct object *block)
{
   const struct object *shader = graph_parent(graph, block), *function = block;
   const size_t offset = object_word(block, NIR_PREV) - object_address(shader);

   if (block->roles || graph->hints.items[graph_id(graph, block)] & HINT_VTABLE || shader->roles ||
       shader->owner || shader->is_described ||
       object_word(shader, offset) != object_address(block) || !field_points_to(block, shader) ||
       !nir_is_list(graph, shader, offset))
      return false;

   struct mesa_layout *layout = mesa_layout_of(shader);
   if (!has_known_shape(graph, shader)) {
      while (function && !nir_walk_body_of(graph, function)) {
         const struct object *next = graph_pointee(graph, function, NIR_NEXT);
         function = next && object_word(next, NIR_PREV) == object_address(function) ? next : NULL;
      }
      if (!function)
         return false;
      layout->nir_shader_length = object_length(shader);
      field_vote(&layout->nir_shader_functions, offset);
   }
   return offset == field_offset(&layout->nir_shader_functions) &&
          field_learn_pointer(&layout->nir_function_shader, block, shader);
}

static void
add_shader(struct graph *graph, uint32_t id)
{
   set_shader_type(graph_object(graph, id));
   const char *why = nir_walk_shader(graph, id);
   add_owner(graph, graph_object(graph, id), why);
}

/* A context that its parent points to is that of a shader: one with no function, or one whose
 * layout is new. */
static void
add_stray_context(struct graph *graph, uint32_t context)
{
   const uint32_t id = graph_object(graph, context)->parent;
   struct object *shader = graph_object(graph, id);
   const bool is_shader =
      !shader->owner && !shader->roles && gc_slabs_context_of(graph, shader) == context;

   if (is_shader && has_known_shape(graph, shader)) {
      add_shader(graph, id);
      return;
   }
   if (is_shader)
      add_owner(graph, shader, nir_unknown_layout);
   gc_slabs_decode(graph, context);
}

void
nir_describe(struct graph *graph)
{
   id_list shaders = {0};

   /* All are known before any is walked, since one can be the child of another. */
   nir_nodes_begin(graph);
   hints_foreach(graph, HINT_NIR_FUNCTION, id) {
      if (is_first_function(graph, graph_object(graph, id))) {
         set_shader_type(graph_parent(graph, graph_object(graph, id)));
         *must(vector_push(&shaders)) = graph_object(graph, id)->parent;
      }
   }
   vector_foreach(&shaders, id)
      add_shader(graph, *id);
   vector_free(&shaders);

   id_list contexts = {0};
   gc_slabs_find_strays(graph, &contexts);
   vector_foreach(&contexts, id)
      add_stray_context(graph, *id);
   vector_free(&contexts);
   if (graph->is_sample)
      nir_nodes_add_lone(graph);
}
