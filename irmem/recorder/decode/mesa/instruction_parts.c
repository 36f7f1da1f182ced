#include "recorder/decode/mesa/instruction_parts.h"

#include "recorder/census/peek.h"
#include "recorder/decode/mesa/instructions.h"
#include "recorder/decode/ralloc/ralloc.h"

enum {
   MOST_WORDS = 96, /* of an instruction or a basic block */
   MOST_OPERAND_WORDS = 24,
   MOST_PULLED_FOR = 8, /* blocks of one site group, which any one of them can give its type */
};

/* A small block of ralloc's, which need not be in the graph. */
struct small_block {
   uintptr_t start, address;
   unsigned payload;
   size_t count;
   uintptr_t words[MOST_WORDS];
};

static bool
read_small(uintptr_t start, unsigned payload, struct small_block *copy)
{
   struct block record;

   if (!blocks_is_live(start) || !peek_record(start, &record) ||
       record.size - payload > sizeof(copy->words))
      return false;
   copy->start = start;
   copy->address = start + payload;
   copy->payload = payload;
   copy->count = peek_block(start, record.size, payload, copy->words, record.size - payload) / WORD;
   return true;
}

static uintptr_t
word_address(const struct small_block *block, size_t index)
{
   return block->address + index * WORD;
}

/* Gets the start of a block that is where an instruction would be, and says whether it is one. */
typedef bool instruction_test(struct graph *graph, uintptr_t start);

static bool
has_type_of_instruction(struct graph *graph, uintptr_t start)
{
   const struct object *object = graph_find_block(graph, start);

   return object && instructions_is_single(object);
}

static bool
pull(struct graph *graph, uintptr_t start)
{
   return ralloc_pull_alone(graph, start);
}

/* Whether the address is in an array at the end of the block, to which a field before it points. A
 * pass's note on an instruction is in an ordinary field. */
static bool
has_in_trailing_array(const struct small_block *block, uintptr_t address)
{
   uintptr_t array = UINTPTR_MAX;

   for (size_t i = 0; i < block->count; i++) {
      const uintptr_t word = block->words[i];
      if (word == address && word_address(block, i) >= array)
         return true;
      if (word > word_address(block, i) && word < array)
         array = word;
   }
   return false;
}

/* A destination points to its instruction, and a source to the destination that defines it. */
static bool
is_operand(struct graph *graph, const struct small_block *block, bool can_be_source,
           instruction_test *is_instruction)
{
   struct small_block other;

   for (size_t i = 0; block->count <= MOST_OPERAND_WORDS && i < block->count; i++) {
      if (!read_small(block->words[i] - block->payload, block->payload, &other))
         continue;
      if (has_in_trailing_array(&other, block->address) && is_instruction(graph, other.start))
         return true;
      if (can_be_source && other.count == block->count &&
          is_operand(graph, &other, false, is_instruction))
         return true;
   }
   return false;
}

/* Reads the block with the node that comes before the list's node at an index, if there is one. */
static bool
read_previous(const struct small_block *block, size_t index, struct small_block *previous)
{
   const uintptr_t node = block->words[index];

   if (!could_be_pointer(node) || !could_be_pointer(block->words[index + 1]) ||
       !read_small(blocks_previous(node, block->payload + sizeof(block->words)), block->payload,
                   previous))
      return false;

   const size_t next = (node - previous->address) / WORD + 1;
   return previous->start != block->start && next < previous->count &&
          previous->words[next] == word_address(block, index);
}

/* It heads a list of instructions. Unlike a scheduler's state, it is on a list of its like. */
static bool
is_basic_block(struct graph *graph, const struct small_block *block,
               instruction_test *is_instruction)
{
   struct small_block other;
   size_t own_links = SIZE_MAX;

   for (size_t i = 0; own_links == SIZE_MAX && i + 1 < block->count; i++) {
      if (blocks_is_live(block->words[i] - i * WORD - block->payload) &&
          read_previous(block, i, &other) && other.count == block->count)
         own_links = i;
   }
   for (size_t i = 0; own_links != SIZE_MAX && i + 1 < block->count; i++) {
      if (i != own_links && read_previous(block, i, &other) && is_instruction(graph, other.start))
         return true;
   }
   return false;
}

void
instruction_parts_pull(struct graph *graph)
{
   struct map tries = {0};

   for (uint32_t id = graph->block_count; id; id--) {
      const struct object *object = graph_object(graph, id);
      struct small_block block;
      if (object->is_ralloc && !object->type && object->site &&
          ++*must(map_at(&tries, tables_account(object->site)->site_group)) <= MOST_PULLED_FOR &&
          read_small(object->start, object->payload, &block) &&
          !is_basic_block(graph, &block, pull))
         is_operand(graph, &block, true, pull);
   }
   map_free(&tries);
}

void
instruction_parts_describe(struct graph *graph, struct object *object)
{
   static uint16_t block_type, operand_type;
   struct small_block block;

   if (graph_is_inner(graph, object) || !read_small(object->start, object->payload, &block))
      return;
   if (is_basic_block(graph, &block, has_type_of_instruction))
      object->type = types_once(&block_type, INSTRUCTION_PARTS_BLOCK);
   else if (is_operand(graph, &block, true, has_type_of_instruction))
      object->type = types_once(&operand_type, "back-end operand");
}
