#include "census/whole.h"

#include "census/fetch.h"
#include "census/headers.h"
#include "census/helper.h"
#include "census/hints.h"
#include "census/links.h"
#include "record/modules.h"

#include <gnu/libc-version.h>

enum {
   BATCH = 2048,
   LARGEST_BATCH = BATCH + 63,
   LOOK_AHEAD = 32,
};

/* What one thread has found. It writes to no blocks but those of its batches. */
struct share {
   _Alignas(HELPER_ALIGNMENT) uint64_t heap_bytes;
   uint64_t overhead_bytes;
   struct evidence evidence;
   VECTOR(uint32_t) orphans; /* their parents are not known to be ralloc's */
};

struct batch {
   uintptr_t from; /* the address from which it is listed */
   struct range ids;
};

struct loader {
   struct graph *graph;
   VECTOR(struct batch) batches;
   struct share shares[2];
};

/* For the thread that takes the census, and for its helper. */
static uintptr_t starts_of[2][LARGEST_BATCH];

/* Loading asks malloc for each block's size, and jemalloc keeps a thread-local cache for that. */
static bool
helper_can_ask_malloc(void)
{
   return modules_find((uintptr_t)blocks_allocator.usable_size) ==
          modules_find((uintptr_t)gnu_get_libc_version);
}

static void
divide(struct loader *loader)
{
   uintptr_t end = BLOCK_ALIGNMENT;
   size_t total = 0, count;

   for (uintptr_t from = end; (count = blocks_count(&end, BATCH)); from = end, total += count)
      *must(vector_push(&loader->batches)) = (struct batch){from, {total + 1, total + count + 1}};
   graph_add_blank_blocks(loader->graph, total);
}

static void
load_block(struct graph *graph, struct share *share, struct object *block, uintptr_t start)
{
   const struct block record = blocks_read(start);
   *block = (struct object){.start = start, .size = record.size, .site = record.site};
   share->heap_bytes += record.size;
   /* Without irmem's tail, and with the word that malloc keeps in front of each block. */
   share->overhead_bytes += record.usable - record.size - BLOCK_TAIL + sizeof(size_t);

   const unsigned header = headers_known_size(record.site);
   const uintptr_t *links = links_of(block);
   if (header && links)
      headers_apply(block, header);
   else
      headers_examine(&share->evidence, graph, block, links);
   hints_note(graph, block);

   /* Until find_parents(), these two hold the link, which spares it a cache miss for each block. */
   const uint64_t parent = links ? links[LINK_PARENT] : 0;
   block->owner = parent >> 32;
   block->link = (uint32_t)parent;
}

static void
load_batch(void *data, size_t batch)
{
   struct loader *loader = data;
   struct share *share = &loader->shares[helper_is_self()];
   uintptr_t *const starts = starts_of[helper_is_self()];
   const struct range ids = loader->batches.items[batch].ids;
   const size_t count = blocks_list(loader->batches.items[batch].from, starts, ids.end - ids.start);

   for (size_t i = 0; i < count; i++) {
      /* A block's tail is most often just in front of the next one. */
      if (i + LOOK_AHEAD < count) {
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] - 16));
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 24));
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 72));
      }
      load_block(loader->graph, share, graph_object(loader->graph, ids.start + i), starts[i]);
   }
}

static uintptr_t
parent_link(const struct object *block)
{
   return block->is_ralloc ? (uint64_t)block->owner << 32 | block->link : 0;
}

/* The block that starts there, if it could have children. */
static struct object *
parent_at(const struct graph *graph, uintptr_t start)
{
   struct object *block = graph_find_block(graph, start);
   return block && block->start == start && (block->is_ralloc || links_of(block)) ? block : NULL;
}

static void
find_parents(void *data, size_t batch)
{
   struct loader *loader = data;
   const struct graph *graph = loader->graph;
   const struct range ids = loader->batches.items[batch].ids;
   const struct object *parent = NULL;
   uintptr_t fetched = 0;

   for (uint32_t id = ids.start; id < ids.end; id++) {
      struct object *block = graph_object(graph, id);
      const uintptr_t start = parent_link(block), later = parent_link(fetch_ahead(graph, block));
      if (later != fetched)
         __builtin_prefetch(graph_object(graph, graph_block_at_or_below(graph, fetched = later)));
      block->owner = block->link = 0;
      if (start && (!parent || parent->start != start))
         parent = parent_at(graph, start);
      if (!start || !parent)
         continue;
      block->parent = graph_id(graph, parent);
      if (!parent->is_ralloc)
         *must(vector_push(&loader->shares[helper_is_self()].orphans)) = id;
   }
}

/* A child shows that its parent is ralloc's, and so on upwards. */
static void
confirm_parents(struct graph *graph, struct share *share)
{
   for (size_t i = 0; i < share->orphans.count; i++) {
      const struct object *orphan = graph_object(graph, share->orphans.items[i]);
      for (struct object *at = graph_parent(graph, orphan); at && !at->is_ralloc;) {
         struct object *above = parent_at(graph, links_at(at->start)[LINK_PARENT]);
         headers_apply(at, headers_likely_size(orphan->site));
         hints_note(graph, at);
         at->parent = above ? graph_id(graph, above) : 0;
         at = above;
      }
   }
   vector_free(&share->orphans);
}

/* Puts the id of each block's root in `owner`, and the size of each tree in its root's `link`. On
 * the way up a block has a mark for an owner, and meeting that again means a cycle. */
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
      graph_object(graph, block->owner)->link++;
   }
}

static void
link_families(void *data)
{
   const struct graph *graph = data;

   for (uint32_t id = graph->block_count; id; id--) {
      __builtin_prefetch(&graph->families.items[graph_object(graph, id > 64 ? id - 64 : 0)->parent],
                         1);
      if (graph_object(graph, id)->parent)
         graph_join_family(graph, id);
   }
}

static void
list_trees(void *graph)
{
   fetch_list_trees(graph);
}

void
whole_load(struct graph *graph)
{
   struct loader loader = {.graph = graph};
   struct share *const shares = loader.shares;

   divide(&loader);
   headers_begin();
   helper_share(helper_can_ask_malloc() ? graph->block_count : 0, loader.batches.count, load_batch,
                &loader);
   graph->heap_bytes = shares[0].heap_bytes + shares[1].heap_bytes;
   graph->overhead_bytes = shares[0].overhead_bytes + shares[1].overhead_bytes;
   graph_index_blocks(graph);
   headers_learn(graph, &shares[0].evidence, &shares[1].evidence);

   helper_share(graph->block_count, loader.batches.count, find_parents, &loader);
   vector_free(&loader.batches);
   confirm_parents(graph, &shares[0]);
   confirm_parents(graph, &shares[1]);
   find_roots(graph);
   helper_run(graph->block_count, (struct job){list_trees, graph},
              (struct job){link_families, graph});
}
