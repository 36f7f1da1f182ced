/* An fs_inst is a ralloc block with a destructor, which frees the array of its sources. Near its
 * end it points to that array, and the next byte is their number. */
#include "recorder/decode/mesa/intel.h"

#include "recorder/decode/hints.h"
#include "recorder/decode/origin.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/ralloc/ralloc.h"

enum {
   EXECUTION_SIZE = 4 * WORD, /* after its links and two pointers for annotations */
   WIDEST_EXECUTION = 32,
   SMALLEST_INSTRUCTION = 72,
   LARGEST_INSTRUCTION = 160,
   SOURCES_FROM_END = 5 * WORD,
   FEWEST_SOURCES = 3, /* that there is room for */
   SMALLEST_REGISTER = 16,
   LARGEST_REGISTER = 32,

   /* An ra_graph. Each node starts with a util_dynarray whose context is the graph. */
   GRAPH_NODES = WORD,
   SMALLEST_GRAPH = 12 * WORD,
   LARGEST_GRAPH = 24 * WORD,
};

static bool
could_be_instruction(const struct object *block)
{
   const unsigned width = object_u32(block, EXECUTION_SIZE) & 0xff;

   return object_length(block) - SMALLEST_INSTRUCTION <=
             LARGEST_INSTRUCTION - SMALLEST_INSTRUCTION &&
          width - 1 < WIDEST_EXECUTION && !(width & (width - 1)) && links_have_destructor(block);
}

static bool
could_be_graph(const struct object *block)
{
   const uintptr_t *links = links_of(block);

   return object_length(block) - SMALLEST_GRAPH <= LARGEST_GRAPH - SMALLEST_GRAPH && links &&
          links[LINK_CHILD] && blocks_is_live(object_word(block, GRAPH_NODES) - block->payload);
}

static unsigned
hints_of(struct object *block)
{
   if (!block->is_ralloc || block->type)
      return 0;
   return (could_be_instruction(block) ? HINT_INTEL_INSTRUCTION : 0) |
          (could_be_graph(block) ? HINT_RA_GRAPH : 0);
}

static void
describe_instruction(struct graph *graph, uint32_t id)
{
   static uint16_t instruction_type, register_type;
   const struct object instruction = *graph_object(graph, id);
   const size_t length = object_length(&instruction) / WORD * WORD;

   for (size_t offset = length - SOURCES_FROM_END; offset + WORD < length; offset += WORD) {
      struct object *sources =
         graph_object(graph, ralloc_pull_alone(graph, object_word(&instruction, offset)));
      const size_t count = object_u32(&instruction, offset + WORD) & 0xff;
      const size_t room = count > FEWEST_SOURCES ? count : FEWEST_SOURCES;

      /* Removing a source can leave the array as it was. */
      if (sources->start && origin_of(sources->site) & ORIGIN_NEW && sources->size % 4 == 0 &&
          sources->size >= room * SMALLEST_REGISTER && sources->size <= 256 * LARGEST_REGISTER) {
         object_set_type(sources, types_once(&register_type, "fs_reg"), 0);
         object_set_type(graph_object(graph, id), types_once(&instruction_type, "fs_inst"), 0);
         return;
      }
   }
}

static void
describe_graph(struct graph *graph, uint32_t id)
{
   static uint16_t graph_type, node_type;
   const struct object holder = *graph_object(graph, id);
   struct object *nodes = graph_object(
      graph, ralloc_pull_alone(graph, object_word(&holder, GRAPH_NODES) - holder.payload));
   const uint32_t count = object_u32(&holder, 3 * WORD), room = object_u32(&holder, 3 * WORD + 4);

   if (nodes->parent == id && object_word(nodes, 0) == object_address(&holder) && count <= room &&
       room && room % 32 == 0 && object_length(nodes) % room == 0) {
      object_set_type(nodes, types_once(&node_type, "ra_node"), 0);
      object_set_type(graph_object(graph, id), types_once(&graph_type, "ra_graph"), 0);
   }
}

static void
describe(struct graph *graph)
{
   hints_foreach(graph, HINT_INTEL_INSTRUCTION, id)
      describe_instruction(graph, id);
   hints_foreach(graph, HINT_RA_GRAPH, id)
      describe_graph(graph, id);
}

const struct decoder intel_decoder = {.hints = hints_of, .steps[DECODE_OWNERS] = describe};
