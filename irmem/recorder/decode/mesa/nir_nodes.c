/* NIR has no vtables. A node in the IR is known by the list that it is on, and shows the sizes and
 * offsets by which one that was removed is then known. */
#include "recorder/decode/mesa/nir_nodes.h"

#include "recorder/census/edges.h"
#include "recorder/census/trees.h"
#include "recorder/decode/mesa/mesa.h"
#include "recorder/decode/mesa/variables.h"
#include "recorder/stacks/modules.h"

enum {
   INLINE_NAME_SIZE = 16,
   GC_LINKS = NIR_LINKS, /* of Mesa 21.3 to 22.2, whose instructions come from malloc */
   KIND_REACH = 64,
   KIND_WITNESSES = 256, /* of each shader */
};

/* learn_kind() confirms these numbers. */
enum instruction_kind {
   DEREF = 1,
   CALL = 2,
   TEX = 3,
   INTRINSIC = 4,
   JUMP = 6,
   PHI = 8,
   PARALLEL_COPY = 9, /* from Mesa 26 on this is a cmat_call */
   INSTRUCTION_KINDS = 11
};

static const char *const instruction_names[INSTRUCTION_KINDS] = {
   "nir_alu_instr",       "nir_deref_instr",         "nir_call_instr",       "nir_tex_instr",
   "nir_intrinsic_instr", "nir_load_const_instr",    "nir_jump_instr",       "nir_undef_instr",
   "nir_phi_instr",       "nir_parallel_copy_instr", "nir_debug_info_instr",
};

static const char *const control_names[NIR_CONTROL_KINDS] = {"nir_block", "nir_if", "nir_loop",
                                                             "nir_function_impl"};

static struct {
   uint16_t instructions[INSTRUCTION_KINDS], controls[NIR_CONTROL_KINDS];
   uint16_t instruction, cmat_call, phi_source, tex_sources;
   uint16_t function, variable, variable_data, block_data, reg;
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

static bool
has_list(const struct graph *graph, const struct object *holder)
{
   return nir_find_list(graph, holder) != FIELD_NOWHERE;
}

/* A type from one of libralloc's macros is exact, and stays. */
static void
describe(struct object *node, uint16_t type, unsigned roles)
{
   object_set_type(node, node->type ? node->type : type, roles);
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
   if (!types.instruction) {
      for (int kind = 0; kind < INSTRUCTION_KINDS; kind++)
         types.instructions[kind] = types_intern(instruction_names[kind], TYPE_OBJECT);
      for (int kind = 0; kind < NIR_CONTROL_KINDS; kind++)
         types.controls[kind] = types_intern(control_names[kind], TYPE_OBJECT);
      types.cmat_call = types_intern("nir_cmat_call_instr", TYPE_OBJECT);
      types.phi_source = types_intern("nir_phi_src", TYPE_OBJECT);
      types.tex_sources = types_intern("nir_tex_src", TYPE_OBJECT);
      types.function = types_intern("nir_function", TYPE_OBJECT);
      types.variable = types_intern(mesa_nir_variable, TYPE_OBJECT);
      types.variable_data = types_intern("nir_variable data", TYPE_OBJECT);
      types.block_data = types_intern("nir_block data", TYPE_OBJECT);
      types.reg = types_intern("nir_register", TYPE_OBJECT);
      types.instruction = types_intern("nir_instr", TYPE_OBJECT);
   }
   edges_set_tracer(graph, types.variable, trace_variable);
}

void
nir_nodes_add_function(struct object *function)
{
   describe(function, types.function, IRMEM_NODE);
}

void
nir_nodes_add_control(struct object *node, enum nir_control_kind kind)
{
   ASSERT(kind < NIR_CONTROL_KINDS);
   describe(node, types.controls[kind], IRMEM_NODE);
}

static void
describe_variable(struct graph *graph, const struct mesa_layout *layout, struct object *variable)
{
   describe(variable, types.variable,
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
         describe(data, types.variable_data, 0);
   }
}

/* Most types are in static storage. */
static bool
is_static(uintptr_t address)
{
   return could_be_pointer(address) && modules_find(address);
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
      describe(node, types.reg, IRMEM_NODE);
      return;
   }
   learn_variable(graph, layout, node);
   describe_variable(graph, layout, node);
   /* Once loads and stores are lowered, they name a location and no longer the variable. */
   if (is_lowered)
      node->marks |= OBJECT_USED;
}

static void
add_part(struct graph *graph, const struct object *instruction, struct object *part, uint16_t type)
{
   describe(part, type, IRMEM_NODE);
   part->marks |= instruction->marks & (OBJECT_CONTAINED | OBJECT_PLAIN);
   if (!part->is_ralloc && !graph_is_inner(graph, instruction))
      trees_adopt(graph, graph_id(graph, instruction), graph_id(graph, part));
}

static bool
is_blank(const struct object *node, size_t third_offset)
{
   return !object_word(node, NIR_NEXT) && !object_word(node, NIR_PREV) &&
          !object_word(node, third_offset);
}

/* The array's sources point back at the instruction, unless it has none. */
static void
add_tex_sources(struct graph *graph, const struct object *tex)
{
   for (size_t offset = NIR_LINKS; offset < object_length(tex); offset += WORD) {
      struct object *array = graph_pointee(graph, tex, offset);
      if (array && array != tex && !array->roles && !(array->marks & OBJECT_CONTAINED) &&
          array->form == FORM_SINGLE &&
          (field_points_to(array, tex) ||
           (graph_is_inner(graph, array) && is_blank(array, NIR_LINKS))))
         add_part(graph, tex, array, types.tex_sources);
   }
}

/* False if they were not found, and would all seem to be dead. */
static bool
add_phi_sources(struct graph *graph, struct mesa_layout *layout, const struct object *phi)
{
   const size_t list = nir_find_list(graph, phi);
   uintptr_t from = object_address(phi) + list;

   for (struct object *source = graph_pointee(graph, phi, list);
        source && !(source->marks & OBJECT_CONTAINED) && object_word(source, NIR_PREV) == from;
        source = graph_pointee(graph, source, NIR_NEXT)) {
      field_learn_pointer(&layout->nir_phi_of_source, source, phi);
      add_part(graph, phi, source, types.phi_source);
      from = object_address(source);
   }
   return list != FIELD_NOWHERE;
}

static struct object *
variable_at(const struct graph *graph, const struct object *deref, size_t offset)
{
   struct object *variable = graph_pointee(graph, deref, offset);
   return variable && variable->roles & IRMEM_VARIABLE ? variable : NULL;
}

static void
mark_variable_used(const struct graph *graph, struct field *field, const struct object *deref)
{
   field_learn(field, at, NIR_LINKS, object_length(deref), WORD, variable_at(graph, deref, at));
   struct object *variable = variable_at(graph, deref, field_offset(field));
   if (variable)
      variable->marks |= OBJECT_USED;
}

/* A driver may never have a live instruction at rest. Until one has shown these two fields they are
 * guesses, which each removed instruction must bear out. */
static size_t
block_offset(const struct mesa_layout *layout)
{
   return field_offset_or(&layout->nir_instruction_block, NIR_LINKS);
}

static size_t
kind_offset(const struct mesa_layout *layout)
{
   return field_offset_or(&layout->nir_instruction_kind, block_offset(layout) + WORD);
}

static unsigned
kind_of(const struct mesa_layout *layout, const struct object *instruction)
{
   return object_u32(instruction, kind_offset(layout)) & 0xff;
}

/* False if it has parts that were not found. */
static bool
describe_instruction(struct graph *graph, struct mesa_layout *layout, struct object *instruction)
{
   const unsigned kind = instruction->marks & OBJECT_CONTAINED
                            ? field_byte(&layout->nir_instruction_kind, instruction)
                            : kind_of(layout, instruction);

   if (kind >= INSTRUCTION_KINDS) {
      describe(instruction, types.instruction, IRMEM_NODE);
      return false;
   }
   const bool is_cmat_call = kind == PARALLEL_COPY && !has_list(graph, instruction);
   describe(instruction, is_cmat_call ? types.cmat_call : types.instructions[kind], IRMEM_NODE);

   /* A deref points to a type and a call to a function, which can be another tree's. */
   if (instruction->marks & OBJECT_CONTAINED && kind != DEREF && kind != CALL &&
       kind < PARALLEL_COPY)
      instruction->marks |= OBJECT_PLAIN;

   if (kind == TEX)
      add_tex_sources(graph, instruction);
   else if (kind == DEREF && instruction->marks & OBJECT_CONTAINED)
      mark_variable_used(graph, &layout->nir_deref_variable, instruction);
   /* No parallel copy outlives its pass, so this one could be a phi with a new number. */
   return kind == PHI ? add_phi_sources(graph, layout, instruction)
                      : kind != PARALLEL_COPY || is_cmat_call;
}

/* All of a shader's instructions from malloc, removed or not, are on one circular list. */
static void
adopt_instructions(struct graph *graph, struct object *first, uint32_t shader)
{
   for (size_t link = GC_LINKS; link <= GC_LINKS + WORD; link += WORD) {
      struct object *at = first;
      trees_adopt(graph, shader, graph_id(graph, at));
      do
         at = graph_object_at(graph, object_word(at, link) - GC_LINKS);
      while (at && !at->is_ralloc && trees_adopt(graph, shader, graph_id(graph, at)));
   }
}

/* An instruction's kind is a byte that behaves like one throughout a shader: only a phi has a list,
 * a jump is the last of its block, and some block ends in a jump or in an intrinsic such as a
 * store. */
static void
learn_kind(const struct graph *graph, struct field *field, const id_list *instructions)
{
   uint64_t ruled_out = 0, ends_block = 0;

   for (size_t i = 0; i < instructions->count; i++) {
      const struct object *instruction = graph_object(graph, instructions->items[i]);
      const bool is_last = !graph_pointee(graph, instruction, NIR_NEXT);
      if (i >= KIND_WITNESSES && !is_last)
         continue;
      const bool is_listed = has_list(graph, instruction);
      for (size_t at = NIR_LINKS; at < KIND_REACH; at++) {
         uint8_t kind = UINT8_MAX;
         object_read(instruction, at, &kind, 1);
         ends_block |= (uint64_t)(is_last && (kind == INTRINSIC || kind == JUMP)) << at;
         ruled_out |= (uint64_t)(kind >= INSTRUCTION_KINDS || (kind == JUMP && !is_last) ||
                                 (is_listed ? kind < PHI : kind == PHI))
                      << at;
      }
   }
   field_learn(field, at, 0, KIND_REACH, 1, (ends_block & ~ruled_out) >> at & 1);
}

bool
nir_nodes_add_instructions(struct graph *graph, struct mesa_layout *layout,
                           const id_list *instructions, bool is_lowered)
{
   bool are_understood = true, has_deref = false;

   if (!field_is_settled(&layout->nir_instruction_kind))
      learn_kind(graph, &layout->nir_instruction_kind, instructions);
   vector_foreach(instructions, id) {
      struct object *instruction = graph_object(graph, *id);
      const struct object *block =
         instruction->parent ? NULL : graph_pointee(graph, instruction, block_offset(layout));
      if (block && block->parent)
         adopt_instructions(graph, instruction, block->parent);
      are_understood &= describe_instruction(graph, layout, instruction);
      has_deref |= instruction->type == types.instructions[DEREF];
   }
   return are_understood &&
          (is_lowered || !has_deref || field_is_known(&layout->nir_deref_variable));
}

/* Its kind, or NIR_CONTROL_KINDS if it is no node of the control flow. The kind is read only once,
 * since another thread may be changing it. */
static enum nir_control_kind
control_kind_of(const struct graph *graph, const struct mesa_layout *layout,
                const struct object *node)
{
   const unsigned kind = field_byte(&layout->nir_control_kind, node);
   const uintptr_t parent = field_word(&layout->nir_control_parent, node);

   return kind < NIR_CONTROL_KINDS && (!parent || could_be_pointer(parent)) && has_list(graph, node)
             ? kind
             : NIR_CONTROL_KINDS;
}

/* A variable has a type, and its name is its own if it has one. */
static bool
is_variable(const struct graph *graph, const struct mesa_layout *layout, const struct object *node)
{
   const uintptr_t address = field_word(&layout->nir_variable_name, node);
   if (object_length(node) != layout->nir_variable_length ||
       !could_be_pointer(field_word(&layout->nir_variable_type, node)))
      return false;

   const struct object *name = graph_find(graph, address);
   return !address || (name && (graph_is_inner(graph, node) || graph_parent(graph, name) == node));
}

static bool
is_block(const struct object *object)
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
   describe(array, types.block_data, 0);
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
      for (size_t at = NIR_LINKS; is_block(block) && at < object_length(block); at += WORD) {
         struct object *array = graph_pointee(graph, block, at);
         if (array && array->parent == block->parent && is_empty_array(graph, array))
            add_dominated(array);
      }
   }
   vector_foreach(arrays, id) {
      if (map_get(&dominance_calls, call_of(graph_object(graph, *id))))
         describe(graph_object(graph, *id), types.block_data, 0);
   }
   vector_free(arrays);
}

/* A removed instruction keeps its block. One that was never inserted has neither block nor links.
 */
static bool
is_instruction(const struct graph *graph, const struct mesa_layout *layout, struct object *node)
{
   const size_t block = block_offset(layout);
   const size_t prefix = layout->nir_instruction_prefix;

   if (prefix && graph_is_inner(graph, node) && node->payload + prefix <= UINT8_MAX &&
       is_block(graph_pointee(graph, node, prefix + block)) &&
       !is_block(graph_pointee(graph, node, block)))
      node->payload += prefix;
   return kind_of(layout, node) < INSTRUCTION_KINDS &&
          (is_block(graph_pointee(graph, node, block)) ||
           (is_blank(node, block) && (graph_is_inner(graph, node) || !node->is_ralloc)));
}

static void
describe_removed(struct graph *graph, struct mesa_layout *layout, struct object *node,
                 bool can_be_instruction)
{
   const struct object *phi = graph_pointee(graph, node, field_offset(&layout->nir_phi_of_source));

   if (phi && phi != node && kind_of(layout, phi) == PHI &&
       is_block(graph_pointee(graph, phi, block_offset(layout))))
      describe(node, types.phi_source, IRMEM_NODE);
   else if (can_be_instruction && is_instruction(graph, layout, node))
      describe_instruction(graph, layout, node);
   else if (is_variable(graph, layout, node))
      describe_variable(graph, layout, node);
   else if (is_block(graph_pointee(graph, node, 0)) && !graph_is_inner(graph, node))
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

/* A kind and its flags are small, where a phi's source has a pointer. */
static void
add_lone_slot(const struct graph *graph, struct object *slot)
{
   const struct mesa_layout *layout = mesa_judged_layout_of(slot);
   const size_t block = block_offset(layout), kind = kind_offset(layout);
   const uint32_t flags = object_u32(slot, kind);
   const bool has_block =
      blocks_is_live(object_word(slot, block) - graph_parent(graph, slot)->payload);

   if ((has_block || is_blank(slot, block)) && (flags & 0xff) < INSTRUCTION_KINDS &&
       (flags >> 16 <= 1 || kind != block + WORD))
      slot->type = types.instructions[flags & 0xff];
   else if (has_block)
      slot->type = types.phi_source;
   else if (object_word(slot, field_offset_or(&layout->nir_variable_name, NIR_LINKS + WORD)) -
                  slot->start <
               slot->size ||
            is_static(object_word(slot, field_offset_or(&layout->nir_variable_type, NIR_LINKS))))
      slot->type = types.variable;
   else if (could_be_pointer(object_word(slot, 0)))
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
