/* A program's instructions lie end to end in a chain of buffers from malloc, each twice the size of
 * the last. Passes keep the nodes of their maps in buffers of the same kind. The formats of
 * instructions are numbered anew in most releases, so they all have one type. */
#include "recorder/decode/mesa/aco.h"

#include "recorder/census/inner.h"
#include "recorder/census/peek.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/origin.h"

enum {
   /* A buffer starts with the one before it. */
   BUFFER_USED = WORD,
   BUFFER_ROOM = WORD + 4,
   BUFFER_DATA = WORD + 8,
   SMALLEST_BUFFER = 4096,

   /* Each is a 16-bit offset from itself and a 16-bit length. */
   OPERAND_SPAN = 8,
   DEFINITION_SPAN = 12,
   INSTRUCTION_FIELDS = 16,
   MOST_FORMAT_FIELDS = 32,
   OPERAND_SIZE = 8, /* a definition's too */

   /* After register allocation, each block has a row with the last writer of each register. */
   WRITERS_IN_ROW = 512,
   LAST_WRITER_STATE = 4,
};

struct writer {
   uint32_t block, instruction; /* or UINT32_MAX and a state */
};

/* By module: whether it has made instructions. */
static struct map compilers;

static bool
is_buffer(const struct object *block)
{
   const uintptr_t before = object_word(block, 0);

   return object_u32(block, BUFFER_ROOM) == block->size - BUFFER_DATA &&
          object_u32(block, BUFFER_USED) <= block->size - BUFFER_DATA &&
          (!before || blocks_is_live(before));
}

static unsigned
hints_of(struct object *block)
{
   const size_t size = block->size;

   if (block->is_ralloc || size < SMALLEST_BUFFER || size % SMALLEST_BUFFER ||
       peek_start_is_guarded(block->start, size))
      return 0;
   return !(size & (size - 1)) && is_buffer(block) ? HINT_ACO_BUFFER : HINT_ACO_WRITERS;
}

/* 0 if none starts here. A pass can shorten either span, and the rest is then left behind it. */
static size_t
instruction_size(const uint16_t *fields)
{
   const size_t operands = OPERAND_SPAN + fields[OPERAND_SPAN / 2];
   const size_t definitions = DEFINITION_SPAN + fields[DEFINITION_SPAN / 2];

   if (operands - INSTRUCTION_FIELDS > MOST_FORMAT_FIELDS || operands % 4 ||
       definitions < operands + (size_t)fields[OPERAND_SPAN / 2 + 1] * OPERAND_SIZE ||
       (definitions - operands) % OPERAND_SIZE)
      return 0;
   return definitions + (size_t)fields[DEFINITION_SPAN / 2 + 1] * OPERAND_SIZE;
}

/* 0 unless the first object is one. */
static uint32_t
count_instructions(const struct object *buffer, size_t top)
{
   static uint16_t copy[8 * SMALLEST_PAGE];
   uint32_t count = 0;

   for (size_t start = BUFFER_DATA, at; start + INSTRUCTION_FIELDS <= top; start += at) {
      const size_t length = peek_block(buffer->start, buffer->size, start, copy,
                                       top - start < sizeof(copy) ? top - start : sizeof(copy));
      for (at = 0; at + INSTRUCTION_FIELDS <= length;) {
         const size_t size = instruction_size(&copy[at / 2]);
         if (!size && !count)
            return 0;
         count += size != 0;
         at += size ? size : 4;
      }
      if (!at)
         break;
   }
   return count;
}

static void
split_buffer(struct graph *graph, uint32_t id)
{
   static uint16_t instruction_type, nodes_type;
   const struct object buffer = *graph_object(graph, id);
   const size_t used = object_u32(&buffer, BUFFER_USED);
   if (used > buffer.size - BUFFER_DATA)
      return;

   const uint32_t count = count_instructions(&buffer, BUFFER_DATA + used);
   inner_add_container(graph, id, CONTAINER_ARENA, BUFFER_DATA, BUFFER_DATA + used);
   struct object *contents = used ? inner_add(graph, buffer.start + BUFFER_DATA, used, 0) : NULL;
   if (!contents)
      return;

   contents->is_ralloc = false;
   contents->form = FORM_BUNDLE;
   contents->bundled = count ? count : 1;
   contents->type = count ? types_once(&instruction_type, "aco::Instruction")
                          : types_once(&nodes_type, "aco::map nodes");
   if (count)
      *must(map_at(&compilers, origin_module(buffer.site) + 1)) = true;
}

static void
split_buffers(struct graph *graph)
{
   hints_foreach(graph, HINT_ACO_BUFFER, id) {
      if (!graph_object(graph, id)->type)
         split_buffer(graph, id);
   }
}

/* Only the first block can have written a register in the first row, and it leaves some alone. */
static bool
is_table_of_writers(const struct object *block)
{
   static struct writer row[WRITERS_IN_ROW];
   bool has_state = false;

   if (!(origin_of(block->site) & ORIGIN_NEW) ||
       !map_get(&compilers, origin_module(block->site) + 1) ||
       peek_block(block->start, block->size, 0, row, sizeof(row)) != sizeof(row))
      return false;
   for (const struct writer *writer = row; writer < row + WRITERS_IN_ROW; writer++) {
      if (writer->block && (writer->block != UINT32_MAX || writer->instruction > LAST_WRITER_STATE))
         return false;
      has_state |= writer->block;
   }
   return has_state;
}

static void
describe_writers(struct graph *graph)
{
   static uint16_t type;

   hints_foreach(graph, HINT_ACO_WRITERS, id) {
      struct object *block = graph_object(graph, id);
      if (!block->type && is_table_of_writers(block))
         block->type = types_once(&type, "aco::Idx_array");
   }
}

const struct decoder aco_decoder = {
   .hints = hints_of,
   .steps = {[DECODE_CONTAINERS] = split_buffers, [DECODE_REST] = describe_writers}};
