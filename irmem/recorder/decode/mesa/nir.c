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
   SMALLEST_FUNCTION = 6 * WORD,
   LARGEST_FUNCTION = 256,
   SMALLEST_SHADER = 192,
   LARGEST_SHADER = 4096,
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
   mesa_layout_of(shader)->nir_shader_functions = offset;
   mesa_layout_of(shader)->nir_shader_length = object_length(shader);
   return true;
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
   const struct mesa_layout *layout = mesa_layout_of(shader);

   if (is_shader && object_length(shader) == layout->nir_shader_length &&
       nir_is_list(graph, shader, layout->nir_shader_functions)) {
      add_shader(graph, id);
      return;
   }
   if (is_shader)
      add_owner(graph, shader, nir_unknown_layout);
   gc_slabs_decode(graph, context);
}

static void
describe_lone_slots(struct graph *graph)
{
   vector_foreach(&graph->containers, slab) {
      for (uint32_t i = 0; slab->kind == CONTAINER_GC_SLAB && i < slab->count; i++) {
         struct object *slot = graph_object(graph, slab->first + i);
         if (!slot->type)
            nir_nodes_add_lone_slot(graph, slot);
      }
   }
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
      describe_lone_slots(graph);
}
