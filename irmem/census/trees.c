#include "census/trees.h"

#include "census/headers.h"
#include "census/hints.h"
#include "census/links.h"

bool
trees_is_calibrated(uintptr_t start)
{
   return headers_known_size(blocks_read(start).site);
}

bool
trees_read_block(uintptr_t start, struct object *block)
{
   const struct block record = blocks_is_live(start) ? blocks_read(start) : (struct block){0};
   const unsigned payload = headers_known_size(record.site);

   *block = (struct object){.start = start, .size = record.size, .site = record.site};
   headers_apply(block, payload);
   return payload;
}

/* The payload of a live block that is outside the graph: 0 unless it is ralloc's. */
static unsigned
payload_of(const struct block *record)
{
   if (record->size < SHORT_HEADER || peek_start_is_guarded(record->start, record->size))
      return 0;
   unsigned payload = headers_known_size(record->site);
   const uintptr_t *links = links_at(record->start);
   if (payload || !links[LINK_CHILD] || !links_could_be_root(record->start, links))
      return payload;
   return headers_likely_size(record->site);
}

static void
pull_children(struct graph *graph, uint32_t parent)
{
   const uintptr_t parent_start = graph_object(graph, parent)->start;
   const uintptr_t *links;

   for (uintptr_t start = links_at(parent_start)[LINK_CHILD];
        (links = links_of_neighbour(start)) && links[LINK_PARENT] == parent_start &&
        !map_get(&graph->pulled, start);
        start = links[LINK_NEXT]) {
      struct block record = blocks_read(start);
      const unsigned payload = headers_known_size(record.site);
      struct object *child = graph_add_block(graph, &record);
      headers_apply(child, payload ? payload : headers_likely_size(record.site));
      hints_note(graph, child);
      child->parent = parent;
      graph_join_family(graph, graph_id(graph, child));
   }
}

uint32_t
trees_pull_block(struct graph *graph, uintptr_t start)
{
   const struct object *known = graph_find_block(graph, start);
   if (known || graph->whole || !blocks_is_live(start))
      return known ? graph_id(graph, known) : 0;

   struct block record = blocks_read(start);
   struct object *block = graph_add_block(graph, &record);
   uint32_t id = graph_id(graph, block);
   unsigned payload = payload_of(&record);
   if (payload)
      headers_apply(block, payload);
   hints_note(graph, block);
   for (uint32_t parent = id; payload && parent <= graph->block_count; parent++)
      pull_children(graph, parent);
   return id;
}

uint32_t
trees_pull(struct graph *graph, uintptr_t address)
{
   const struct object *known = graph_find_block(graph, address);
   if (known || graph->whole)
      return known && object_address(known) == address ? graph_id(graph, known) : 0;

   uintptr_t start = blocks_word(address) ? blocks_previous(address, FULL_HEADER) : 0;
   if (!start)
      return 0;
   struct block record = blocks_read(start);
   unsigned payload = payload_of(&record);
   if (start + payload != address || (payload && links_at(start)[LINK_PARENT]))
      return 0;
   return trees_pull_block(graph, start);
}

bool
trees_adopt(struct graph *graph, uint32_t parent, uint32_t root)
{
   struct object *adopted = graph_object(graph, root);
   if (!root || adopted->parent || graph_root(graph, graph_object(graph, parent)) == adopted)
      return false;

   /* A stale pointer can lead two threads to one root, and a block in two families would send a
    * walk astray. */
   if (!__atomic_compare_exchange_n(&adopted->parent, &(uint32_t){0}, parent, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return false;
   graph_join_family(graph, root);
   return true;
}
