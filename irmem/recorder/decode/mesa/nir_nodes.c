/* NIR has no vtables. A node in the IR is known by the list that it is on, and shows the sizes and
 * offsets by which one that was removed is then known. */
#include "recorder/decode/mesa/nir_nodes.h"

#include "recorder/census/edges.h"
#include "recorder/census/trees.h"
#include "recorder/decode/mesa/mesa.h"
#include "recorder/decode/mesa/variables.h"
#include "recorder/stacks/modules.h"

enum {
   VARIABLE_TYPE = 2 * WORD,
   VARIABLE_NAME = 3 * WORD,
   VARIABLE_FIELDS = 4 * WORD,
   VARIABLE_INLINE_NAME_SIZE = 16,
   MOST_COMPONENTS = 16, /* a register has their number where a variable has its type */

   PHI_SOURCE_BLOCK = 2 * WORD,
   PHI_SOURCE_INSTRUCTION = 3 * WORD,

   /* An instruction's kind follows its block, except in the oldest layout. */
   BLOCK_FIRST = 2 * WORD,
   BLOCK_AFTER_KIND = 3 * WORD,
   BLOCK_AFTER_GC_LINKS = 4 * WORD, /* Mesa 21.3 to 22.2, whose instructions come from malloc */
   GC_LINKS = 2 * WORD,
   FIELDS_AFTER_BLOCK = WORD + 8,
};

enum instruction_kind {
   DEREF = 1,
   CALL = 2,
   TEX = 3,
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
   irmem_ref(walk, IRMEM_NAME, (const void *)object_word(variable, VARIABLE_NAME));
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
describe_variable(struct graph *graph, struct object *variable)
{
   describe(variable, types.variable,
            variables_read_name(graph, variable, object_word(variable, VARIABLE_NAME)));
   if (!graph_is_inner(graph, variable))
      return;

   /* A variable in a slab can have no children, so its arrays belong to the shader. It ends in its
    * inline name, and the rest of its slot can hold stale pointers. */
   const struct object *context = graph_parent(graph, graph_parent(graph, variable));
   for (size_t offset = VARIABLE_FIELDS;
        offset + VARIABLE_INLINE_NAME_SIZE < object_length(variable); offset += WORD) {
      struct object *data = graph_pointee(graph, variable, offset);
      if (data && data->parent == context->parent && data != context)
         describe(data, types.variable_data, 0);
   }
}

void
nir_nodes_add_variable_or_register(struct graph *graph, struct mesa_layout *layout,
                                   struct object *node, bool is_lowered)
{
   if (object_u32(node, VARIABLE_TYPE) - 1 < MOST_COMPONENTS) {
      describe(node, types.reg, IRMEM_NODE);
      return;
   }
   layout->nir_variable_length = object_length(node);
   describe_variable(graph, node);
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

/* The array's first source points back at the instruction, unless it has none. */
static void
add_tex_sources(struct graph *graph, const struct object *tex, size_t fields)
{
   for (size_t offset = fields; offset < object_length(tex); offset += WORD) {
      struct object *array = graph_pointee(graph, tex, offset);
      if (array && array != tex && !array->roles && array->form == FORM_SINGLE &&
          (object_word(array, 0) == object_address(tex) ||
           (graph_is_inner(graph, array) && is_blank(array, 2 * WORD))))
         add_part(graph, tex, array, types.tex_sources);
   }
}

/* Where the instruction has a list, or 0. The order of its fields differs between releases. */
static size_t
find_list(const struct graph *graph, const struct object *instruction, size_t fields)
{
   for (size_t offset = fields; offset < object_length(instruction); offset += WORD) {
      if (nir_is_list(graph, instruction, offset))
         return offset;
   }
   return 0;
}

/* False if they were not found, and would all seem to be dead. */
static bool
add_phi_sources(struct graph *graph, const struct object *phi, size_t fields)
{
   const size_t list = find_list(graph, phi, fields);
   uintptr_t from = object_address(phi) + list;

   for (struct object *source = list ? graph_pointee(graph, phi, list) : NULL;
        source && !(source->marks & OBJECT_CONTAINED) && object_word(source, NIR_PREV) == from;
        source = graph_pointee(graph, source, NIR_NEXT)) {
      add_part(graph, phi, source, types.phi_source);
      from = object_address(source);
   }
   return list;
}

/* A chain of derefs starts at a variable, so the first that is met shows the offset. */
static bool
mark_variable_used(const struct graph *graph, struct mesa_layout *layout,
                   const struct object *deref, size_t fields)
{
   for (size_t offset = fields; !layout->nir_deref_variable && offset < object_length(deref);
        offset += WORD) {
      const struct object *variable = graph_pointee(graph, deref, offset);
      if (variable && variable->roles & IRMEM_VARIABLE)
         layout->nir_deref_variable = offset;
   }
   if (!layout->nir_deref_variable)
      return false;

   struct object *variable = graph_pointee(graph, deref, layout->nir_deref_variable);
   if (variable && variable != deref)
      variable->marks |= OBJECT_USED;
   return true;
}

static unsigned
kind_of(const struct mesa_layout *layout, const struct object *instruction)
{
   return object_u32(instruction, layout->nir_instruction_block + WORD) & 0xff;
}

static bool
describe_instruction(struct graph *graph, struct mesa_layout *layout, struct object *instruction)
{
   const unsigned kind = kind_of(layout, instruction);
   const size_t fields = layout->nir_instruction_block + FIELDS_AFTER_BLOCK;

   if (layout->nir_instruction_block == BLOCK_AFTER_KIND || kind >= INSTRUCTION_KINDS) {
      describe(instruction, types.instruction, IRMEM_NODE);
      return false;
   }
   bool is_cmat_call = kind == PARALLEL_COPY && !find_list(graph, instruction, fields);
   describe(instruction, is_cmat_call ? types.cmat_call : types.instructions[kind], IRMEM_NODE);

   /* A deref points to a type and a call to a function, which can be another tree's. */
   if (instruction->marks & OBJECT_CONTAINED && kind != DEREF && kind != CALL &&
       kind < PARALLEL_COPY)
      instruction->marks |= OBJECT_PLAIN;

   if (kind == TEX)
      add_tex_sources(graph, instruction, fields);
   else if (kind == PHI)
      return add_phi_sources(graph, instruction, fields);
   else if (kind == DEREF && instruction->marks & OBJECT_CONTAINED)
      return mark_variable_used(graph, layout, instruction, fields);
   return true;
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

bool
nir_nodes_add_instruction(struct graph *graph, struct mesa_layout *layout,
                          struct object *instruction, const struct object *block)
{
   for (size_t offset = BLOCK_FIRST;
        !layout->nir_instruction_block && offset <= BLOCK_AFTER_GC_LINKS; offset += WORD) {
      if (object_word(instruction, offset) == object_address(block))
         layout->nir_instruction_block = offset;
   }
   if (!layout->nir_instruction_block ||
       object_word(instruction, layout->nir_instruction_block) != object_address(block))
      return false;

   if (layout->nir_instruction_block == BLOCK_AFTER_GC_LINKS && !instruction->parent &&
       block->parent)
      adopt_instructions(graph, instruction, block->parent);
   return describe_instruction(graph, layout, instruction);
}

/* Its kind, or NIR_CONTROL_KINDS if it is no node of the control flow. The kind is read only once,
 * since another thread may be changing it. */
static enum nir_control_kind
control_kind_of(const struct graph *graph, const struct object *node)
{
   const uint32_t kind = object_u32(node, NIR_CONTROL_KIND);
   const bool is_control = kind < NIR_CONTROL_KINDS &&
                           object_word(node, NIR_CONTROL_PARENT) - 1 >= 1 << 16 &&
                           find_list(graph, node, NIR_BLOCK_INSTRUCTIONS);
   return is_control ? kind : NIR_CONTROL_KINDS;
}

static bool
is_variable(const struct graph *graph, const struct mesa_layout *layout, const struct object *node)
{
   if (object_length(node) != layout->nir_variable_length ||
       object_word(node, VARIABLE_TYPE) < 1 << 16)
      return false;

   const uintptr_t address = object_word(node, VARIABLE_NAME);
   const struct object *name = graph_find(graph, address);
   if (graph_is_inner(graph, node))
      return !address || name;
   return !address || (name && graph_parent(graph, name) == node);
}

static bool
is_block(const struct object *object)
{
   return object && object->type == types.controls[NIR_BLOCK];
}

/* A removed instruction keeps its block. One that was never inserted has neither block nor links.
 */
static void
describe_removed(struct graph *graph, struct mesa_layout *layout, struct object *node,
                 bool can_be_instruction)
{
   const struct object *phi = graph_pointee(graph, node, PHI_SOURCE_INSTRUCTION);

   if (phi && is_block(graph_pointee(graph, node, PHI_SOURCE_BLOCK)) && kind_of(layout, phi) == PHI)
      describe(node, types.phi_source, IRMEM_NODE);
   else if (can_be_instruction && layout->nir_instruction_block &&
            kind_of(layout, node) < INSTRUCTION_KINDS &&
            (is_block(graph_pointee(graph, node, layout->nir_instruction_block)) ||
             (is_blank(node, layout->nir_instruction_block) &&
              (graph_is_inner(graph, node) || !node->is_ralloc))))
      describe_instruction(graph, layout, node);
   else if (is_variable(graph, layout, node))
      describe_variable(graph, node);
   else if (is_block(graph_pointee(graph, node, 0)) && !graph_is_inner(graph, node))
      describe(node, types.block_data, 0); /* the blocks that one dominates, now or earlier */
}

void
nir_nodes_add_removed(struct graph *graph, struct mesa_layout *layout, struct object *shader,
                      struct object *context)
{
   for (struct object *node = shader; node;
        node = graph_next_below(graph, shader, node, node != context)) {
      if (node->roles || !node->is_ralloc || node == context || node->form == FORM_BUNDLE)
         continue;
      const enum nir_control_kind kind = control_kind_of(graph, node);
      if (kind < NIR_CONTROL_KINDS)
         nir_nodes_add_control(node, kind);
      else if (graph_parent(graph, node) == shader &&
               object_word(node, NIR_FUNCTION_SHADER) == object_address(shader))
         nir_nodes_add_function(node);
   }
   graph_foreach_child(graph, shader, node) {
      if (!node->roles && node != context)
         describe_removed(graph, layout, node, !context);
   }
   if (!context)
      return;
   graph_foreach_below(graph, context, node) {
      if (!node->roles && !object_is_container(node) && node != context)
         describe_removed(graph, layout, node, true);
   }
}

/* Every release with slabs has the block first. The kind, the flags and their padding are small,
 * where a phi's source has a pointer. */
void
nir_nodes_add_lone_slot(const struct graph *graph, struct object *slot)
{
   const uintptr_t third = object_word(slot, BLOCK_FIRST);
   const uint32_t fourth = object_u32(slot, BLOCK_FIRST + WORD);
   const bool has_block = blocks_is_live(third - graph_parent(graph, slot)->payload);

   if ((has_block || is_blank(slot, BLOCK_FIRST)) && fourth >> 16 <= 1 &&
       (fourth & 0xff) < INSTRUCTION_KINDS)
      slot->type = types.instructions[fourth & 0xff];
   else if (has_block)
      slot->type = types.phi_source;
   else if (object_word(slot, VARIABLE_NAME) - slot->start < slot->size || modules_find(third))
      slot->type = types.variable;
   else if (could_be_pointer(object_word(slot, 0)))
      slot->type = types.tex_sources;
}
