#include "decode/ralloc/ralloc.h"

#include "census/trees.h"
#include "census/whole.h"
#include "decode/decode.h"
#include "decode/ralloc/headers.h"
#include "decode/ralloc/links.h"

/* For each block of a whole graph. Reading them later would cost a cache miss each. */
static VECTOR(uintptr_t) parent_links;

static void
see_block(struct graph *graph, struct object *block)
{
   const unsigned header = headers_known_size(block->site);
   const uintptr_t *links = links_of(block);

   if (header && links)
      headers_apply(block, header);
   else
      headers_examine(graph, block, links);
   decode_note_block(graph, block);
   *must(vector_push(&parent_links)) = links ? links[LINK_PARENT] : 0;
}

/* The block that starts there, if it could have children. */
static struct object *
parent_at(const struct graph *graph, uintptr_t start)
{
   struct object *block = start ? graph_find_block(graph, start) : NULL;
   return block && block->start == start && (block->is_ralloc || links_of(block)) ? block : NULL;
}

/* A child shows that its parent is ralloc's, and so on upwards. */
static void
set_parents(struct graph *graph, struct object *child)
{
   for (struct object *parent;
        (parent = parent_at(graph, parent_links.items[graph_id(graph, child) - 1]));
        child = parent) {
      child->parent = graph_id(graph, parent);
      if (parent->is_ralloc)
         break;
      headers_apply(parent, headers_likely_size(child->site));
      decode_note_block(graph, parent);
   }
}

void
ralloc_load_heap(struct graph *graph)
{
   whole_load(graph, see_block);
   headers_learn(graph);
   graph_foreach_block(graph, block) {
      if (block->is_ralloc)
         set_parents(graph, block);
   }
   vector_free(&parent_links);
   trees_link_all(graph);
}

bool
ralloc_read_block(uintptr_t start, struct object *block)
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
   const unsigned payload = headers_known_size(record->site);
   const uintptr_t *links = links_at(record->start);
   if (payload || !links[LINK_CHILD] || !links_could_be_root(record->start, links))
      return payload;
   return headers_likely_size(record->site);
}

static uint32_t
add_block(struct graph *graph, const struct block *record, unsigned payload)
{
   struct object *block = graph_add_block(graph, record);

   if (payload)
      headers_apply(block, payload);
   decode_note_block(graph, block);
   return graph_id(graph, block);
}

static void
pull_children(struct graph *graph, uint32_t parent)
{
   const uintptr_t parent_start = graph_object(graph, parent)->start;
   const uintptr_t *links;

   for (uintptr_t start = links_at(parent_start)[LINK_CHILD];
        (links = links_of_neighbour(start)) && links[LINK_PARENT] == parent_start &&
        !graph_find_block(graph, start);
        start = links[LINK_NEXT]) {
      const struct block record = blocks_read(start);
      const unsigned known = headers_known_size(record.site);
      trees_adopt(graph, parent,
                  add_block(graph, &record, known ? known : headers_likely_size(record.site)));
   }
}

uint32_t
ralloc_pull_block(struct graph *graph, uintptr_t start)
{
   const struct object *known = graph_find_block(graph, start);
   if (known || graph->whole || !blocks_is_live(start))
      return known ? graph_id(graph, known) : 0;

   const struct block record = blocks_read(start);
   const unsigned payload = payload_of(&record);
   const uint32_t id = add_block(graph, &record, payload);
   for (uint32_t parent = id; payload && parent <= graph->block_count; parent++)
      pull_children(graph, parent);
   return id;
}

uint32_t
ralloc_pull(struct graph *graph, uintptr_t address)
{
   const struct object *known = graph_find_block(graph, address);
   if (known || graph->whole)
      return known && object_address(known) == address ? graph_id(graph, known) : 0;

   const uintptr_t start = blocks_word(address) ? blocks_previous(address, FULL_HEADER) : 0;
   if (!start || address - start > FULL_HEADER)
      return 0;
   const struct block record = blocks_read(start);
   const unsigned payload = payload_of(&record);
   if (start + payload != address || (payload && links_at(start)[LINK_PARENT]))
      return 0;
   return ralloc_pull_block(graph, start);
}
