#include "recorder/decode/ralloc/ralloc.h"

#include "recorder/api/spans.h"
#include "recorder/census/trees.h"
#include "recorder/census/whole.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/ralloc/headers.h"
#include "recorder/decode/ralloc/links.h"

enum {
   LARGE_SLAB = 16 << 10,
   MOST_SLABS = 64, /* that a sample passes over in one list of children */
   MOST_CLIMBS = 64,
};

/* For each block as a graph is loaded. Reading them later would cost a cache miss each. */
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

static void
find_trees(struct graph *graph)
{
   headers_learn(graph);
   graph_foreach_block(graph, block) {
      if (block->is_ralloc)
         set_parents(graph, block);
   }
   vector_free(&parent_links);
   trees_link_all(graph);
}

void
ralloc_load_heap(struct graph *graph)
{
   whole_load(graph, see_block);
   find_trees(graph);
}

void
ralloc_load_entries(struct graph *graph, const uint64_t *entries, size_t count)
{
   must(map_reserve(&graph->index.ids, count));
   for (size_t i = 0; i < count; i++) {
      const uintptr_t start = spans_entry_start(entries[i]);
      if (!links_is_block(start) || map_get(&graph->index.ids, start))
         continue;
      const struct block record = blocks_read(start);
      if (spans_entry_is_of(entries[i], record.site))
         see_block(graph, graph_add_block(graph, &record));
   }
   find_trees(graph);
}

bool
ralloc_read_block(uintptr_t start, struct object *block)
{
   const struct block record = links_is_block(start) ? blocks_read(start) : (struct block){0};
   const unsigned payload = headers_known_size(record.site);

   *block = (struct object){.start = start, .size = record.size, .site = record.site};
   headers_apply(block, payload);
   return payload;
}

/* The payload of a live block that is outside the graph: 0 unless it is ralloc's. */
static unsigned
payload_of(const struct graph *graph, const struct block *record)
{
   if (!record->start || record->size < SHORT_HEADER ||
       peek_start_is_guarded(record->start, record->size))
      return 0;
   const unsigned payload = headers_known_size(record->site);
   const uintptr_t *links = links_at(record->start);
   if (payload)
      return payload;
   const bool is_root = links[LINK_CHILD] && links_could_be_root(record->start, links);
   if (graph->is_sample && (is_root || links_lead_back(record->start, links)))
      return headers_size_of_linked(record);
   return is_root ? headers_likely_size(record->site) : 0;
}

static bool
is_full(const struct graph *graph)
{
   return graph->is_sample && graph->block_count >= graph->block_limit;
}

/* A slab points to its parent, and a large one costs as much to decode as hundreds of blocks. */
static bool
is_slab(const struct block *record, unsigned payload, const struct object *parent)
{
   uintptr_t words[16] = {0}, address = object_address(parent);

   return record->size >= LARGE_SLAB &&
          peek_block(record->start, record->size, payload, words, sizeof(words)) &&
          memmem(words, sizeof(words), &address, sizeof(address));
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
   size_t slabs = 0;

   for (uintptr_t start = links_at(parent_start)[LINK_CHILD];
        (links = links_of_neighbour(start)) && links[LINK_PARENT] == parent_start &&
        !graph_find_block(graph, start) && !is_full(graph) && slabs < MOST_SLABS;
        start = links[LINK_NEXT]) {
      const struct block record = blocks_read(start);
      const unsigned known = headers_known_size(record.site);
      const unsigned payload = known              ? known
                               : graph->is_sample ? headers_size_of_linked(&record)
                                                  : headers_likely_size(record.site);
      if (graph->is_sample && is_slab(&record, payload, graph_object(graph, parent)))
         slabs++;
      else
         trees_adopt(graph, parent, add_block(graph, &record, payload));
   }
}

uint32_t
ralloc_pull_block(struct graph *graph, uintptr_t start)
{
   const struct object *known = graph_find_block(graph, start);
   if (known || graph->whole || !links_is_block(start))
      return known ? graph_id(graph, known) : 0;

   const struct block record = blocks_read(start);
   const unsigned payload = payload_of(graph, &record);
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

   const uintptr_t start = blocks_word(address) ? blocks_previous(address, LONGEST_HEADER) : 0;
   if (!start || address - start > LONGEST_HEADER || !links_is_block(start))
      return 0;
   const struct block record = blocks_read(start);
   const unsigned payload = payload_of(graph, &record);
   if (start + payload != address || (payload && links_at(start)[LINK_PARENT]))
      return 0;
   return ralloc_pull_block(graph, start);
}

static uintptr_t
parent_of(uintptr_t start)
{
   const uintptr_t parent = links_at(start)[LINK_PARENT];
   return links_of_neighbour(parent) ? parent : 0;
}

uint32_t
ralloc_pull_alone(struct graph *graph, uintptr_t start)
{
   if (!links_is_block(start))
      return 0;
   const struct object *known = graph_find_block(graph, start);
   if (known && known->start == start)
      return graph_id(graph, known);

   struct block record;
   if (!graph->is_sample || is_full(graph) || !peek_record(start, &record))
      return 0;
   const unsigned payload = payload_of(graph, &record);
   const uint32_t id = add_block(graph, &record, payload);

   for (uint32_t child = id; payload && !is_full(graph) && (start = parent_of(start));) {
      known = graph_find_block(graph, start);
      if (known) {
         trees_adopt(graph, graph_id(graph, known), child);
         break;
      }
      record = blocks_read(start);
      const unsigned known_payload = headers_known_size(record.site);
      const uint32_t parent = add_block(graph, &record, known_payload ? known_payload : payload);
      trees_adopt(graph, parent, child);
      child = parent;
   }
   return id;
}

void
ralloc_pull_tree(struct graph *graph, uintptr_t start)
{
   struct block record;

   if (graph_find_block(graph, start) || !peek_record(start, &record) ||
       !payload_of(graph, &record))
      return;
   for (uintptr_t climbs = 0, parent; climbs < MOST_CLIMBS && (parent = parent_of(start)); climbs++)
      start = parent;
   ralloc_pull_block(graph, start);
}
