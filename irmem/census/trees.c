/* libralloc says which blocks are its own. For any other ralloc, the heap does: a block is in a
 * tree when its parent or its previous sibling points back at it. A call to malloc whose blocks
 * nearly all look like that is inside ralloc, so the rest of its blocks are ralloc's too, down to
 * empty roots, and later snapshots need not test them.
 */
#include "census/trees.h"

#include "census/compiler.h"
#include "census/fetch.h"
#include "census/links.h"

enum {
   BATCH = 2048,
   LOOK_AHEAD = 32,
   FEWEST_WITNESSES = 4,
};

struct tally {
   uint32_t frame, linked, roots, others;
};

struct padding {
   uint32_t fits, does_not_fit;
};

/* What has been learned: the calls to malloc that are inside ralloc, and per module how many of
 * its blocks do and do not leave room for padding in the header. */
static struct map ralloc_frames;
static VECTOR(struct padding) paddings;

/* By site, what the last whole graph found; 0 if that was nothing. */
static VECTOR(uint8_t) payloads;

static uint32_t
innermost_frame(uint32_t site)
{
   return site ? tables_stack(tables_site(site)->stack)->frame : 0;
}

static struct padding *
padding_of(uint32_t frame)
{
   uint32_t module = frame ? tables_frame(frame)->module : 0;
   must(vector_reserve(&paddings, module + 1));
   return &paddings.items[module];
}

static unsigned
header_size(uint32_t frame)
{
   const struct padding *padding = padding_of(frame);
   return padding->does_not_fit > padding->fits / 8 ? SHORT_HEADER : FULL_HEADER;
}

/* Where the payload of a block from this site starts, if it is known to be ralloc's, or else 0. */
static unsigned
known_payload(uint32_t site)
{
   if (!site)
      return 0;
   if (tables_site(site)->kind != SITE_MALLOC)
      return tables_site(site)->kind == SITE_RALLOC ? tables_site(site)->payload : FULL_HEADER;

   uint32_t frame = innermost_frame(site);
   return map_get(&ralloc_frames, frame) ? header_size(frame) : 0;
}

static void
set_ralloc(struct object *block, unsigned payload)
{
   block->is_ralloc = true;
   block->payload = payload < block->size ? payload : block->size;
}

struct loader {
   struct graph *graph;
   VECTOR(bool) sites_seen;
   VECTOR(struct tally) tallies;
   struct map tally_ids;
   VECTOR(uint32_t) untested; /* blocks from calls that are not known to be ralloc's */
};

static void
test_block(struct loader *loader, struct object *block, const uintptr_t *links)
{
   uint32_t frame = innermost_frame(block->site);
   uint32_t *id = must(map_at(&loader->tally_ids, frame + 1));
   if (!*id) {
      must(vector_push(&loader->tallies))->frame = frame;
      *id = loader->tallies.count;
   }

   struct tally *tally = &loader->tallies.items[*id - 1];
   if (links && links_lead_back(block->start, links)) {
      tally->linked++;
      block->is_ralloc = true;
      /* Blocks start out cleared, and ralloc never writes to its padding. */
      bool fits =
         (uintptr_t)links != block->start || (block->size >= FULL_HEADER && !links[LINK_COUNT]);
      struct padding *padding = padding_of(frame);
      *(fits ? &padding->fits : &padding->does_not_fit) += 1;
   } else if (links && links_could_be_root(block->start, links)) {
      tally->roots++;
   } else {
      tally->others++;
      return;
   }
   *must(vector_push(&loader->untested)) = graph_id(loader->graph, block);
}

static void
load_block(struct loader *loader, uintptr_t start)
{
   struct block record = blocks_read(start);
   struct object *block = graph_add_block(loader->graph, &record);
   uint8_t *payload = &payloads.items[record.site];

   if (!loader->sites_seen.items[record.site]) {
      loader->sites_seen.items[record.site] = true;
      if ((*payload = known_payload(record.site)))
         compiler_note_site(record.site);
   }

   const uintptr_t *links = links_of(block);
   if (*payload && links)
      set_ralloc(block, *payload);
   else
      test_block(loader, block, links);

   /* Until find_parents(), these two hold the link, which spares it a cache miss for each block. */
   const uint64_t parent = links ? links[LINK_PARENT] : 0;
   block->owner = parent >> 32;
   block->link = (uint32_t)parent;
}

static void
learn_from_tallies(struct loader *loader)
{
   struct graph *graph = loader->graph;

   for (size_t i = 0; i < loader->tallies.count; i++) {
      const struct tally *tally = &loader->tallies.items[i];
      if (tally->frame && tally->linked >= FEWEST_WITNESSES && tally->others * 16 < tally->linked)
         *must(map_at(&ralloc_frames, tally->frame)) = true;
   }
   for (size_t i = 0; i < loader->untested.count; i++) {
      struct object *block = graph_object(graph, loader->untested.items[i]);
      uint32_t frame = innermost_frame(block->site);
      bool known = frame && map_get(&ralloc_frames, frame);
      /* Alone, a few links prove little: any tree of plain structs can have them. */
      block->is_ralloc &=
         padding_of(frame)->fits + padding_of(frame)->does_not_fit >= FEWEST_WITNESSES;
      if (known || block->is_ralloc)
         set_ralloc(block, header_size(frame));
      if (known && !payloads.items[block->site]) {
         payloads.items[block->site] = block->payload;
         compiler_note_site(block->site);
      }
   }
   for (size_t i = 0; i < ralloc_frames.capacity; i++) {
      if (ralloc_frames.entries[i].key)
         *must(vector_push(&graph->allocator_frames)) = ralloc_frames.entries[i].key;
   }
}

static uintptr_t
parent_link(const struct object *block)
{
   return block->is_ralloc ? (uint64_t)block->owner << 32 | block->link : 0;
}

static void
find_parents(struct graph *graph)
{
   struct object *parent = NULL;
   uintptr_t fetched = 0;

   graph_foreach_block(graph, block) {
      const uintptr_t start = parent_link(block), later = parent_link(fetch_ahead(graph, block));
      if (later != fetched)
         __builtin_prefetch(graph_object(graph, graph_block_at_or_below(graph, fetched = later)));
      block->owner = block->link = 0;
      if (!start)
         continue;
      if (!parent || parent->start != start)
         parent = graph_find_block(graph, start);
      if (!parent || parent->start != start || (!parent->is_ralloc && !links_of(parent)))
         continue;
      if (!parent->is_ralloc)
         set_ralloc(parent, header_size(innermost_frame(block->site)));
      block->parent = graph_id(graph, parent);
   }
}

/* Puts the id of each block's root in `owner`. On the way up a block has a mark there, and
 * meeting that again means a cycle. */
static void
find_roots(struct graph *graph)
{
   const uint32_t on_the_way = UINT32_MAX;

   graph_foreach_block(graph, block) {
      __builtin_prefetch(graph_parent(graph, fetch_ahead(graph, block)));
      struct object *top = block;
      while (!top->owner) {
         top->owner = on_the_way;
         if (graph_parent(graph, top)->owner == on_the_way) {
            top->parent = 0;
            graph_note(graph, "A ralloc tree has a cycle, which was cut to count it.");
         }
         if (top->parent)
            top = graph_parent(graph, top);
         else
            top->owner = graph_id(graph, top);
      }
      for (struct object *at = block; at->owner == on_the_way; at = graph_parent(graph, at))
         at->owner = top->owner;
   }
}

static void
link_families(struct graph *graph)
{
   for (uint32_t id = graph->block_count; id; id--) {
      struct object *block = graph_object(graph, id);
      __builtin_prefetch(&graph->families.items[graph_object(graph, id > 64 ? id - 64 : 0)->parent],
                         1);
      block->owner = block->link = 0;
      if (block->parent)
         graph_set_parent(graph, block, graph_parent(graph, block));
   }
}

void
trees_load_all(struct graph *graph)
{
   static uintptr_t starts[BATCH];
   struct loader loader = {.graph = graph};
   must(vector_reserve(&loader.sites_seen, tables_sites.count + 1));
   must(vector_reserve(&payloads, tables_sites.count + 1));

   size_t count;
   for (uintptr_t from = BLOCK_ALIGNMENT; (count = blocks_list(from, starts, BATCH));
        from = starts[count - 1] + BLOCK_ALIGNMENT) {
      for (size_t i = 0; i < count; i++) {
         /* A block's tail is most often just in front of the next one. */
         if (i + LOOK_AHEAD < count) {
            __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] - 16));
            __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 16));
         }
         load_block(&loader, starts[i]);
      }
   }
   graph_index_blocks(graph);
   learn_from_tallies(&loader);
   find_parents(graph);
   find_roots(graph);
   fetch_list_trees(graph);
   link_families(graph);

   vector_free(&loader.sites_seen);
   vector_free(&loader.tallies);
   map_free(&loader.tally_ids);
   vector_free(&loader.untested);
}

bool
trees_is_calibrated(uintptr_t start)
{
   return known_payload(blocks_read(start).site);
}

bool
trees_read_block(uintptr_t start, struct object *block)
{
   const struct block record = blocks_is_live(start) ? blocks_read(start) : (struct block){0};
   const unsigned payload = known_payload(record.site);

   *block = (struct object){.start = start, .size = record.size, .site = record.site};
   set_ralloc(block, payload);
   return payload;
}

/* The payload of a live block that is outside the graph: 0 unless it is ralloc's. */
static unsigned
payload_of(const struct block *record)
{
   if (record->size < SHORT_HEADER)
      return 0;
   unsigned payload = known_payload(record->site);
   const uintptr_t *links = links_at(record->start);
   if (payload || !links[LINK_CHILD] || !links_could_be_root(record->start, links))
      return payload;
   return header_size(innermost_frame(record->site));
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
      unsigned payload = record.site < payloads.bytes ? payloads.items[record.site] : 0;
      payload = payload ? payload : known_payload(record.site);
      struct object *child = graph_add_block(graph, &record);
      set_ralloc(child, payload ? payload : header_size(innermost_frame(record.site)));
      graph_set_parent(graph, child, graph_object(graph, parent));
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
   if (payload) {
      set_ralloc(block, payload);
      for (uint32_t parent = id; parent <= graph->block_count; parent++)
         pull_children(graph, parent);
   }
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
   graph_set_parent(graph, adopted, graph_object(graph, parent));
   return true;
}
