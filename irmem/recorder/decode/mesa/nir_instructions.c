/* The instructions of NIR, and the sources that phis and texture instructions keep apart. */
#include "recorder/decode/mesa/nir_instructions.h"

#include "recorder/census/trees.h"
#include "recorder/decode/mesa/nir_nodes.h"

enum {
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

static struct {
   uint16_t instructions[INSTRUCTION_KINDS], instruction, cmat_call, phi_source, tex_sources;
} types;

void
nir_instructions_begin(void)
{
   for (int kind = 0; kind < INSTRUCTION_KINDS; kind++)
      types_once(&types.instructions[kind], instruction_names[kind]);
   types_once(&types.instruction, "nir_instr");
   types_once(&types.cmat_call, "nir_cmat_call_instr");
   types_once(&types.phi_source, "nir_phi_src");
   types_once(&types.tex_sources, "nir_tex_src");
}

static void
add_part(struct graph *graph, const struct object *instruction, struct object *part, uint16_t type)
{
   nir_set_type(part, type, IRMEM_NODE);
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
      nir_set_type(instruction, types.instruction, IRMEM_NODE);
      return false;
   }
   const bool is_cmat_call = kind == PARALLEL_COPY && !nir_has_list(graph, instruction);
   nir_set_type(instruction, is_cmat_call ? types.cmat_call : types.instructions[kind], IRMEM_NODE);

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
 * store. It is no part of a word that is a pointer in most instructions. In a few, the bytes around
 * it are still those of a pointer that was in the slot before. */
static void
learn_kind(const struct graph *graph, struct field *field, const id_list *instructions)
{
   uint64_t ruled_out = 0, ends_block = 0;
   size_t witnesses = 0, pointers[KIND_REACH / WORD] = {0};

   for (size_t i = 0; i < instructions->count; i++) {
      const struct object *instruction = graph_object(graph, instructions->items[i]);
      const bool is_last = !graph_pointee(graph, instruction, NIR_NEXT);
      if (i >= KIND_WITNESSES && !is_last)
         continue;
      witnesses++;
      const bool is_listed = nir_has_list(graph, instruction);
      for (size_t at = NIR_LINKS; at < KIND_REACH; at++) {
         uint8_t kind = UINT8_MAX;
         object_read(instruction, at, &kind, 1);
         pointers[at / WORD] += at % WORD == 0 && field_is_in_pointer(graph, instruction, at);
         ends_block |= (uint64_t)(is_last && (kind == INTRINSIC || kind == JUMP)) << at;
         ruled_out |= (uint64_t)(kind >= INSTRUCTION_KINDS || (kind == JUMP && !is_last) ||
                                 (is_listed ? kind < PHI : kind == PHI))
                      << at;
      }
   }
   field_learn(field, at, 0, KIND_REACH, 1,
               (ends_block & ~ruled_out) >> at & 1 && pointers[at / WORD] <= witnesses / 2);
}

bool
nir_instructions_add(struct graph *graph, struct mesa_layout *layout, const id_list *instructions,
                     bool is_lowered)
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

/* A removed instruction keeps its block. One that was never inserted has neither block nor links.
 */
static bool
is_instruction(const struct graph *graph, const struct mesa_layout *layout, struct object *node)
{
   const size_t block = block_offset(layout);
   const size_t prefix = layout->nir_instruction_prefix;

   if (prefix && graph_is_inner(graph, node) && node->payload + prefix <= UINT8_MAX &&
       nir_is_block(graph_pointee(graph, node, prefix + block)) &&
       !nir_is_block(graph_pointee(graph, node, block)))
      node->payload += prefix;
   return kind_of(layout, node) < INSTRUCTION_KINDS &&
          (nir_is_block(graph_pointee(graph, node, block)) ||
           (is_blank(node, block) && (graph_is_inner(graph, node) || !node->is_ralloc)));
}

bool
nir_instructions_add_removed(struct graph *graph, struct mesa_layout *layout, struct object *node,
                             bool can_be_instruction)
{
   const struct object *phi = graph_pointee(graph, node, field_offset(&layout->nir_phi_of_source));

   if (phi && phi != node && kind_of(layout, phi) == PHI &&
       nir_is_block(graph_pointee(graph, phi, block_offset(layout))))
      nir_set_type(node, types.phi_source, IRMEM_NODE);
   else if (can_be_instruction && is_instruction(graph, layout, node))
      describe_instruction(graph, layout, node);
   else
      return false;
   return true;
}

/* A kind and its flags are small, where a phi's source has a pointer. */
uint16_t
nir_instructions_lone_type(const struct graph *graph, const struct mesa_layout *layout,
                           const struct object *slot)
{
   const size_t block = block_offset(layout), kind = kind_offset(layout);
   const uint32_t flags = object_u32(slot, kind);
   const bool has_block =
      blocks_is_live(object_word(slot, block) - graph_parent(graph, slot)->payload);

   if ((has_block || is_blank(slot, block)) && (flags & 0xff) < INSTRUCTION_KINDS &&
       (flags >> 16 <= 1 || kind != block + WORD))
      return types.instructions[flags & 0xff];
   return has_block ? types.phi_source : 0;
}
