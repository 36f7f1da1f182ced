/* NIR has no vtables. A node in the IR is known by the list that it is on, and shows the sizes and
 * offsets by which one that was removed is then known. */
#include "recorder/decode/mesa/nir_nodes.h"

#include "recorder/census/edges.h"
#include "recorder/decode/mesa/mesa.h"
#include "recorder/decode/mesa/nir_instructions.h"
#include "recorder/decode/mesa/variables.h"
#include "recorder/stacks/modules.h"

enum {
   INLINE_NAME_SIZE = 16,
};

static const char *const control_names[NIR_CONTROL_KINDS] = {"nir_block", "nir_if", "nir_loop",
                                                             "nir_function_impl"};

static struct {
   uint16_t controls[NIR_CONTROL_KINDS];
   uint16_t tex_sources, function, variable, variable_data, block_data, reg;
} types;

/* The calls that allocate the array of the blocks that a block dominates. */
PER_RUN static struct map dominance_calls;

bool
nir_is_list(const struct graph *graph, const struct object *holder, size_t offset)
{
   const uintptr_t head = object_address(holder) + offset;
   const uintptr_t first = object_word(holder, offset),
                   last = object_word(holder, offset + 3 * WORD);

   if (!first || !last || object_word(holder, offset + WORD) ||
       object_word(holder, offset + 2 * WORD))
      return false;
   if (first == head + 2 * WORD)
      return last == head;
   const struct object *node = graph_find(graph, first);
   return node && object_word(node, first - object_address(node) + NIR_PREV) == head;
}

size_t
nir_find_list(const struct graph *graph, const struct object *holder)
{
   for (size_t offset = NIR_LINKS; offset < object_length(holder); offset += WORD) {
      if (nir_is_list(graph, holder, offset))
         return offset;
   }
   return FIELD_NOWHERE;
}

static void
trace_variable(struct graph *graph, const struct object *variable, irmem_walk *walk)
{
   (void)graph;
   irmem_ref(walk, IRMEM_NAME,
             (const void *)field_word(&mesa_layout_of(variable)->nir_variable_name, variable));
}

void
nir_nodes_begin(struct graph *graph)
{
   for (int kind = 0; kind < NIR_CONTROL_KINDS; kind++)
      types_once(&types.controls[kind], control_names[kind]);
   types_once(&types.tex_sources, "nir_tex_src");
   types_once(&types.function, "nir_function");
   types_once(&types.variable, mesa_nir_variable);
   types_once(&types.variable_data, "nir_variable data");
   types_once(&types.block_data, "nir_block data");
   types_once(&types.reg, "nir_register");
   nir_instructions_begin();
   edges_set_tracer(graph, types.variable, trace_variable);
}

void
nir_nodes_add_function(struct object *function)
{
   nir_set_type(function, types.function, IRMEM_NODE);
}

void
nir_nodes_add_control(struct object *node, enum nir_control_kind kind)
{
   ASSERT(kind < NIR_CONTROL_KINDS);
   nir_set_type(node, types.controls[kind], IRMEM_NODE);
}

static void
describe_variable(struct graph *graph, const struct mesa_layout *layout, struct object *variable)
{
   nir_set_type(variable, types.variable,
                variables_read_name(graph, &layout->nir_variable_name, variable));
   if (!graph_is_inner(graph, variable))
      return;

   /* A variable in a slab can have no children, so its arrays belong to the shader. It ends in its
    * inline name, and the rest of its slot can hold stale pointers. */
   const struct object *context = graph_parent(graph, graph_parent(graph, variable));
   for (size_t offset = NIR_LINKS; offset + INLINE_NAME_SIZE < object_length(variable);
        offset += WORD) {
      struct object *data = graph_pointee(graph, variable, offset);
      if (data && data->parent == context->parent && data != context &&
          offset != field_offset(&layout->nir_variable_name))
         nir_set_type(data, types.variable_data, 0);
   }
}

/* Most types are in static storage. */
static bool
is_static(uintptr_t address)
{
   return could_be_pointer(address) && modules_find(address);
}

static uintptr_t
type_of(const struct mesa_layout *layout, const struct object *variable)
{
   return object_word(variable, field_offset_or(&layout->nir_variable_type, NIR_LINKS));
}

static void
learn_variable(const struct graph *graph, struct mesa_layout *layout, const struct object *node)
{
   variables_learn_name(graph, &layout->nir_variable_name, node);
   field_learn(&layout->nir_variable_type, at, NIR_LINKS, object_length(node), WORD,
               is_static(object_word(node, at)));
}

/* Up to Mesa 23.2 a function also has a list of registers. */
void
nir_nodes_add_variable(struct graph *graph, struct mesa_layout *layout, struct object *node,
                       bool is_local, bool is_lowered)
{
   if (!is_local) {
      layout->nir_variable_length = object_length(node);
   } else if (layout->nir_variable_length && layout->nir_variable_length != object_length(node)) {
      nir_set_type(node, types.reg, IRMEM_NODE);
      return;
   }
   learn_variable(graph, layout, node);
   describe_variable(graph, layout, node);
   /* Once loads and stores are lowered, they name a location and no longer the variable. */
   if (is_lowered)
      node->marks |= OBJECT_USED;
}

/* Its kind, or NIR_CONTROL_KINDS if it is no node of the control flow. The kind is read only once,
 * since another thread may be changing it. */
static enum nir_control_kind
control_kind_of(const struct graph *graph, const struct mesa_layout *layout,
                const struct object *node)
{
   const unsigned kind = field_byte(&layout->nir_control_kind, node);
   const uintptr_t parent = field_word(&layout->nir_control_parent, node);

   return kind < NIR_CONTROL_KINDS && (!parent || could_be_pointer(parent)) &&
                nir_has_list(graph, node)
             ? kind
             : NIR_CONTROL_KINDS;
}

/* A variable has a type, and its name is its own if it has one. */
static bool
is_variable(const struct graph *graph, const struct mesa_layout *layout, const struct object *node)
{
   const uintptr_t address = field_word(&layout->nir_variable_name, node);
   if (object_length(node) != layout->nir_variable_length ||
       !could_be_pointer(type_of(layout, node)))
      return false;

   const struct object *name = graph_find(graph, address);
   return !address || (name && (graph_is_inner(graph, node) || graph_parent(graph, name) == node));
}

bool
nir_is_block(const struct object *object)
{
   return object && object->type == types.controls[NIR_BLOCK];
}

/* ralloc's own frames and those of its caller, which are the same whichever pass it serves. */
static uint64_t
call_of(const struct object *block)
{
   uint64_t call = 0;
   uint32_t stack = block->site ? tables_site(block->site)->stack : 0;

   for (int depth = 0; stack && depth < 3; depth++, stack = tables_stack(stack)->caller)
      call = hash_add(call, tables_stack(stack)->frame);
   return call | 1;
}

static bool
is_empty_array(const struct graph *graph, const struct object *block)
{
   return block->is_ralloc && !block->type && !object_length(block) &&
          !graph_first_child(graph, block);
}

static void
add_dominated(struct object *array)
{
   nir_set_type(array, types.block_data, 0);
   *must(map_at(&dominance_calls, call_of(array))) = true;
}

/* The array of a block that dominates no other is empty, and looks like a context. One that no
 * block points to any more is known by the call that made it. */
static void
add_empty_arrays(struct graph *graph, const struct object *shader, id_list *arrays)
{
   bool has_strangers = false;

   vector_foreach(arrays, id)
      has_strangers |= !map_get(&dominance_calls, call_of(graph_object(graph, *id)));
   for (struct object *block = has_strangers ? graph_first_child(graph, shader) : NULL; block;
        block = graph_next_sibling(graph, block)) {
      for (size_t at = NIR_LINKS; nir_is_block(block) && at < object_length(block); at += WORD) {
         struct object *array = graph_pointee(graph, block, at);
         if (array && array->parent == block->parent && is_empty_array(graph, array))
            add_dominated(array);
      }
   }
   vector_foreach(arrays, id) {
      if (map_get(&dominance_calls, call_of(graph_object(graph, *id))))
         nir_set_type(graph_object(graph, *id), types.block_data, 0);
   }
   vector_free(arrays);
}

static void
describe_removed(struct graph *graph, struct mesa_layout *layout, struct object *node,
                 bool can_be_instruction)
{
   if (nir_instructions_add_removed(graph, layout, node, can_be_instruction))
      return;
   if (is_variable(graph, layout, node))
      describe_variable(graph, layout, node);
   else if (nir_is_block(graph_pointee(graph, node, 0)) && !graph_is_inner(graph, node))
      add_dominated(node);
}

/* Where no live variable has been seen, a removed one is the only node that starts with a type. */
static void
learn_from_removed_variable(struct graph *graph, struct mesa_layout *layout, struct object *shader)
{
   graph_foreach_below(graph, shader, node) {
      if (node->form == FORM_SINGLE && !node->roles && is_static(object_word(node, NIR_LINKS)) &&
          (graph_is_inner(graph, node) || graph_parent(graph, node) == shader) &&
          !object_word(node, NIR_NEXT) && !object_word(node, NIR_PREV)) {
         layout->nir_variable_length = object_length(node);
         learn_variable(graph, layout, node);
      }
   }
}

void
nir_nodes_add_removed(struct graph *graph, struct mesa_layout *layout, struct object *shader,
                      struct object *context)
{
   id_list empty_arrays = {0};

   if (!layout->nir_variable_length)
      learn_from_removed_variable(graph, layout, shader);
   for (struct object *node = shader; node;
        node = graph_next_below(graph, shader, node, node != context)) {
      if (node->roles || !node->is_ralloc || node == context || node->form == FORM_BUNDLE)
         continue;
      const enum nir_control_kind kind = control_kind_of(graph, layout, node);
      if (kind < NIR_CONTROL_KINDS)
         nir_nodes_add_control(node, kind);
      else if (graph_parent(graph, node) == shader &&
               field_word(&layout->nir_function_shader, node) == object_address(shader))
         nir_nodes_add_function(node);
   }
   graph_foreach_child(graph, shader, node) {
      if (is_empty_array(graph, node))
         *must(vector_push(&empty_arrays)) = graph_id(graph, node);
      else if (!node->roles && node != context)
         describe_removed(graph, layout, node, !context);
   }
   add_empty_arrays(graph, shader, &empty_arrays);
   if (!context)
      return;
   graph_foreach_below(graph, context, node) {
      if (!node->roles && !object_is_container(node) && node != context)
         describe_removed(graph, layout, node, true);
   }
}

static void
add_lone_slot(const struct graph *graph, struct object *slot)
{
   const struct mesa_layout *layout = mesa_judged_layout_of(slot);
   const uintptr_t name =
      object_word(slot, field_offset_or(&layout->nir_variable_name, NIR_LINKS + WORD));

   slot->type = nir_instructions_lone_type(graph, layout, slot);
   if (!slot->type && (name - slot->start < slot->size || is_static(type_of(layout, slot))))
      slot->type = types.variable;
   else if (!slot->type && could_be_pointer(object_word(slot, 0)))
      slot->type = types.tex_sources;
}

void
nir_nodes_add_lone(struct graph *graph)
{
   graph_foreach(graph, object) {
      if (!object->type && graph_is_inner(graph, object) &&
          graph_container(graph, graph_parent(graph, object))->kind == CONTAINER_GC_SLAB)
         add_lone_slot(graph, object);
      else if (is_empty_array(graph, object) && map_get(&dominance_calls, call_of(object)))
         object->type = types.block_data;
   }
}
