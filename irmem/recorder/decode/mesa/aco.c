/* A program's instructions lie end to end in a chain of buffers from malloc, whose sizes are powers
 * of two. Passes keep the nodes of their maps in buffers of the same kind. The formats of
 * instructions are numbered anew in most releases, so they all have one type. */
#include "recorder/decode/mesa/aco.h"

#include "recorder/census/inner.h"
#include "recorder/census/peek.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/origin.h"

enum {
   SMALLEST_BUFFER = 4096,
   LONGEST_BUFFER_HEADER = 64,

   LONGEST_FIELDS = 64, /* of an instruction, before its operands */
   LARGEST_OPERAND = 16,
   INSTRUCTIONS_AS_PROOF = 12,

   /* After register allocation, each block has a row with the last writer of each register. */
   WRITER_ROW = 4096,
   LAST_WRITER_STATE = 4,
};

/* Offsets from a buffer's start: its data begins at `data`, and is in use up to `top`. */
struct buffer {
   size_t data, top;
};

/* An instruction has two spans, each a 16-bit offset from itself and a 16-bit length. Its operands
 * come behind its fields, and its definitions behind those. All zeroes until it has been learned.
 */
struct instruction_layout {
   uint8_t operands, definitions; /* where the spans are */
   uint8_t operand_size, definition_size;
};

/* That of the module which called malloc or operator new. */
static struct instruction_layout *
layout_of(const struct object *block)
{
   static VECTOR(struct instruction_layout) layouts;
   const uint32_t module = origin_module(block->site);

   must(vector_reserve(&layouts, module + 1));
   return &layouts.items[module];
}

/* The header has, in any order and width, the room behind it, how much of that is in use, and the
 * buffer before this one. It has nothing else. All zeroes if the block has no such header. */
static struct buffer
read_header(const struct object *block)
{
   size_t room_at = 0, used = 0, fields = 0;

   /* A full buffer has two numbers that are nearly its size, and the room is the larger. */
   size_t data = LONGEST_BUFFER_HEADER + 1;
   for (size_t offset = 0; offset + 4 <= data; offset += 4) {
      const size_t rest = block->size - object_u32(block, offset);
      if (rest >= offset + 4 && rest < data) {
         data = rest;
         room_at = offset;
      }
   }
   if (data < WORD + 8 || data % 4)
      return (struct buffer){0};

   for (size_t offset = 0; offset < data; offset += 4) {
      if (offset != room_at && object_u32(block, offset) &&
          !blocks_is_live(object_word(block, offset / WORD * WORD))) {
         used = object_u32(block, offset);
         fields++;
      }
   }
   return fields <= 1 && used <= block->size - data ? (struct buffer){data, data + used}
                                                    : (struct buffer){0};
}

static unsigned
hints_of(struct object *block)
{
   const size_t size = block->size;

   if (block->is_ralloc || size < SMALLEST_BUFFER || size % SMALLEST_BUFFER ||
       peek_start_is_guarded(block->start, size))
      return 0;
   return !(size & (size - 1)) && read_header(block).data ? HINT_ACO_BUFFER : HINT_ACO_WRITERS;
}

/* 0 if none starts here. A pass can shorten either span, and the rest is then left behind it. With
 * `is_intact`, that has not happened to the operands. */
static size_t
instruction_size(const struct instruction_layout *layout, const uint16_t *fields, bool is_intact)
{
   const uint16_t *operand_span = &fields[layout->operands / 2];
   const uint16_t *definition_span = &fields[layout->definitions / 2];
   const size_t operands = layout->operands + operand_span[0];
   const size_t definitions = layout->definitions + definition_span[0];
   const size_t operand_bytes = (size_t)operand_span[1] * layout->operand_size;

   if (operands < layout->operands + 4u || operands < layout->definitions + 4u ||
       operands > LONGEST_FIELDS || operands % 4 || definitions < operands + operand_bytes ||
       (definitions - operands) % layout->operand_size ||
       (is_intact && definitions != operands + operand_bytes))
      return 0;
   return definitions + (size_t)definition_span[1] * layout->definition_size;
}

/* Whether the data starts with instructions that follow one another without a gap, some of which
 * have operands and definitions. */
static bool
layout_fits(const struct instruction_layout *layout, const uint16_t *data, size_t length)
{
   bool has_operands = false, has_definitions = false;

   for (size_t at = 0, count = 0, size; count < INSTRUCTIONS_AS_PROOF; count++, at += size) {
      if (at >= length || !(size = instruction_size(layout, &data[at / 2], true)))
         return false;
      has_operands |= data[(at + layout->operands) / 2 + 1];
      has_definitions |=
         count + 1 < INSTRUCTIONS_AS_PROOF && data[(at + layout->definitions) / 2 + 1];
   }
   return has_operands && has_definitions;
}

static struct instruction_layout
find_layout(const uint16_t *data, size_t length)
{
   struct instruction_layout try;

   for (try.operands = 0; try.operands < LONGEST_FIELDS - 4; try.operands += 2)
      for (try.definitions = 0; try.definitions < LONGEST_FIELDS - 4; try.definitions += 2)
         for (try.operand_size = 4; try.operand_size <= LARGEST_OPERAND; try.operand_size += 4)
            for (try.definition_size = 4; try.definition_size <= LARGEST_OPERAND;
                 try.definition_size += 4)
               if (layout_fits(&try, data, length))
                  return try;
   return (struct instruction_layout){0};
}

/* 0 unless the first object is one. */
static uint32_t
count_instructions(const struct object *block, struct buffer buffer)
{
   enum {
      STRETCH = 16 * SMALLEST_PAGE
   };
   static uint16_t copy[(STRETCH + LONGEST_FIELDS) / 2];
   struct instruction_layout *layout = layout_of(block);
   uint32_t count = 0;

   for (size_t start = buffer.data, at = 1; at && start < buffer.top; start += at) {
      const size_t left = buffer.top - start;
      const size_t length = peek_block(block->start, block->size, start, copy,
                                       left < sizeof(copy) ? left : sizeof(copy));

      memset((char *)copy + length, 0, length < STRETCH ? LONGEST_FIELDS : 0);
      if (!layout->operand_size && !(*layout = find_layout(copy, length)).operand_size)
         return 0;
      for (at = 0; at < length && at < STRETCH;) {
         const size_t size = instruction_size(layout, &copy[at / 2], false);
         if (!size && !count)
            return 0;
         count += size != 0;
         at += size ? size : 4;
      }
   }
   return count;
}

/* In a module that has shown no instructions, what a buffer holds is not known. */
static void
split_buffer(struct graph *graph, uint32_t id)
{
   static uint16_t instruction_type, nodes_type;
   const struct object block = *graph_object(graph, id);
   const struct buffer buffer = read_header(&block);
   const uint32_t count = buffer.data ? count_instructions(&block, buffer) : 0;

   if (!buffer.data || !layout_of(&block)->operand_size)
      return;
   inner_add_container(graph, id, CONTAINER_ARENA, buffer.data, buffer.top);
   if (buffer.top == buffer.data)
      return;

   struct object *contents =
      inner_add(graph, block.start + buffer.data, buffer.top - buffer.data, 0);
   if (!contents)
      return;
   contents->is_ralloc = false;
   contents->form = FORM_BUNDLE;
   contents->bundled = count ? count : 1;
   contents->type = count ? types_once(&instruction_type, "aco::Instruction")
                          : types_once(&nodes_type, "aco::map nodes");
}

/* The second round is for the buffers that came before the first with instructions. */
static void
split_buffers(struct graph *graph)
{
   for (int round = 0; round < 2; round++) {
      hints_foreach(graph, HINT_ACO_BUFFER, id) {
         if (!graph_object(graph, id)->type && !object_is_container(graph_object(graph, id)))
            split_buffer(graph, id);
      }
   }
}

/* A writer is a block and an instruction, in either order, or else UINT32_MAX and a state. Only the
 * first block can have written a register in the first row, and it leaves some alone. */
static bool
is_first_row(const uint32_t *row, size_t block)
{
   bool has_state = false;

   for (const uint32_t *writer = row; writer < row + WRITER_ROW / 4; writer += 2) {
      if (writer[block] && (writer[block] != UINT32_MAX || writer[!block] > LAST_WRITER_STATE))
         return false;
      has_state |= writer[block];
   }
   return has_state;
}

static void
describe_writers(struct graph *graph)
{
   static uint32_t row[WRITER_ROW / 4];
   static uint16_t type;

   hints_foreach(graph, HINT_ACO_WRITERS, id) {
      struct object *block = graph_object(graph, id);
      if (!block->type && origin_of(block->site) & ORIGIN_NEW && layout_of(block)->operand_size &&
          peek_block(block->start, block->size, 0, row, sizeof(row)) == sizeof(row) &&
          (is_first_row(row, 0) || is_first_row(row, 1)))
         block->type = types_once(&type, "aco::Idx_array");
   }
}

const struct decoder aco_decoder = {
   .hints = hints_of,
   .steps = {[DECODE_CONTAINERS] = split_buffers, [DECODE_REST] = describe_writers}};
