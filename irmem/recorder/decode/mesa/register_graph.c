/* An ra_graph has a field with the number of nodes that it has room for. It points to two of its
 * children: an array with a record for each node, and a bitset with a bit for each pair of them. */
#include "recorder/decode/mesa/register_graph.h"

#include "recorder/decode/ralloc/links.h"
#include "recorder/decode/referrers.h"

enum {
   LARGEST_GRAPH = 64 * WORD,
   FEWEST_NODES = 32,
   MOST_NODES = 1 << 20,
   ROUNDING = 2 * WORD,
};

/* The length of the child that the field at an offset points to, or 0. */
static size_t
child_length(const struct object *parent, size_t offset)
{
   struct object child;
   const uintptr_t *links;

   return blocks_is_live(object_word(parent, offset) - parent->payload) &&
                referrers_read_block(object_word(parent, offset), &child) &&
                (links = links_of(&child)) && links[LINK_PARENT] == parent->start
             ? object_length(&child)
             : 0;
}

/* The number of nodes, if there is one that a bitset of this length has the pairs of. Else 0. */
static uint32_t
nodes_of_bitset(const struct object *graph, size_t length)
{
   for (size_t offset = 0;
        length >= FEWEST_NODES * (FEWEST_NODES - 1) / 2 / 8 && offset < object_length(graph);
        offset += 4) {
      const uint64_t nodes = object_u32(graph, offset);
      if (nodes && nodes % FEWEST_NODES == 0 && length - nodes * (nodes - 1) / 2 / 8 < ROUNDING)
         return nodes;
   }
   return 0;
}

/* This spares most objects a look at their children. The room for nodes grows in steps. */
static bool
could_have_count(const struct object *object)
{
   for (size_t offset = 0; offset < object_length(object); offset += 4) {
      const uint32_t number = object_u32(object, offset);
      if (number && number % FEWEST_NODES == 0 && number < MOST_NODES)
         return true;
   }
   return false;
}

bool
register_graph_describe(struct graph *graph, struct object *object)
{
   static uint16_t graph_type, node_type;
   const size_t length = object_length(object);
   const uintptr_t *links = graph_is_inner(graph, object) ? NULL : links_of(object);
   size_t bitset = 0, records = 0, longest = 0;
   uint32_t nodes = 0;

   if (length > LARGEST_GRAPH || !links || !links[LINK_CHILD] || !could_have_count(object))
      return false;
   while (bitset < length && !(nodes = nodes_of_bitset(object, child_length(object, bitset))))
      bitset += WORD;

   /* Its other arrays have at most two numbers for each node. */
   for (size_t offset = 0; nodes && offset < length; offset += WORD) {
      const size_t size = offset == bitset ? 0 : child_length(object, offset);
      if (size % nodes == 0 && size / nodes > 8 && size > longest) {
         longest = size;
         records = offset;
      }
   }
   if (!longest)
      return false;

   struct object *array = graph_pointee(graph, object, records);
   if (array)
      object_set_type(array, types_once(&node_type, "ra_node"), 0);
   object->type = types_once(&graph_type, "ra_graph");
   return true;
}
