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
   LOOK_AHEAD = 32,
};

/* The blocks that one thread looks after. It writes to no other. */
struct half {
   _Alignas(HELPER_ALIGNMENT) struct graph *graph;
   uint32_t first, end;
   uintptr_t address; /* of the first */
   uint64_t heap_bytes, overhead_bytes;
   struct evidence evidence;
   VECTOR(uint32_t) orphans; /* their parents are not known to be ralloc's */
};

/* For the thread that takes the census, and for its helper. */
static uintptr_t batch_of[2][BATCH];

static void
run_halves(struct half halves[2], size_t blocks, void (*run)(void *half))
{
   helper_run(blocks, (struct job){run, &halves[0]}, (struct job){run, &halves[1]});
}

/* Loading asks malloc for each block's size, and jemalloc keeps a thread-local cache for that. */
static bool
helper_can_ask_malloc(void)
{
   return modules_find((uintptr_t)blocks_allocator.usable_size) ==
          modules_find((uintptr_t)gnu_get_libc_version);
}

static void
divide(struct graph *graph, struct half halves[2])
{
   VECTOR(uintptr_t) batches = {0};
   uintptr_t *const starts = batch_of[0];
   size_t total = 0;

   *must(vector_push(&batches)) = BLOCK_ALIGNMENT;
   for (size_t count; (count = blocks_list(batches.items[batches.count - 1], starts, BATCH));) {
      *must(vector_push(&batches)) = starts[count - 1] + BLOCK_ALIGNMENT;
      total += count;
   }
   graph_add_blank_blocks(graph, total);

   const size_t middle = (batches.count - 1) / 2;
   halves[0] = (struct half){graph, 1, 1 + middle * BATCH, .address = BLOCK_ALIGNMENT};
   halves[1] = (struct half){graph, halves[0].end, 1 + total, .address = batches.items[middle]};
   vector_free(&batches);
}

static void
load_block(struct half *half, struct object *block, uintptr_t start)
{
   const struct block record = blocks_read(start);
   *block = (struct object){.start = start, .size = record.size, .site = record.site};
   half->heap_bytes += record.size;
   /* Without irmem's tail, and with the word that malloc keeps in front of each block. */
   half->overhead_bytes += record.usable - record.size - BLOCK_TAIL + sizeof(size_t);

   const unsigned header = headers_known_size(record.site);
   const uintptr_t *links = links_of(block);
   if (header && links)
      headers_apply(block, header);
   else
      headers_examine(&half->evidence, half->graph, block, links);
   hints_note(half->graph, block);

   /* Until find_parents(), these two hold the link, which spares it a cache miss for each block. */
   const uint64_t parent = links ? links[LINK_PARENT] : 0;
   block->owner = parent >> 32;
   block->link = (uint32_t)parent;
}

static void
load_blocks(void *data)
{
   struct half *half = data;
   uintptr_t *const starts = batch_of[helper_is_self()], from = half->address;

   for (size_t id = half->first, count;
        id < half->end && (count = blocks_list(from, starts, BATCH));
        from = starts[count - 1] + BLOCK_ALIGNMENT) {
      for (size_t i = 0; i < count && id < half->end; i++) {
         /* A block's tail is most often just in front of the next one. */
         if (i + LOOK_AHEAD < count) {
            __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] - 16));
            __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 24));
            __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 72));
         }
         load_block(half, graph_object(half->graph, id++), starts[i]);
      }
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
find_parents(void *data)
{
   struct half *half = data;
   const struct graph *graph = half->graph;
   const struct object *parent = NULL;
   uintptr_t fetched = 0;

   for (uint32_t id = half->first; id < half->end; id++) {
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
         *must(vector_push(&half->orphans)) = id;
   }
}

/* A child shows that its parent is ralloc's, and so on upwards. */
static void
confirm_parents(struct half *half)
{
   struct graph *graph = half->graph;

   for (size_t i = 0; i < half->orphans.count; i++) {
      const struct object *orphan = graph_object(graph, half->orphans.items[i]);
      for (struct object *at = graph_parent(graph, orphan); at && !at->is_ralloc;) {
         struct object *above = parent_at(graph, links_at(at->start)[LINK_PARENT]);
         headers_apply(at, headers_likely_size(orphan->site));
         hints_note(graph, at);
         at->parent = above ? graph_id(graph, above) : 0;
         at = above;
      }
   }
   vector_free(&half->orphans);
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
   struct half halves[2];

   divide(graph, halves);
   headers_begin();
   run_halves(halves, helper_can_ask_malloc() ? graph->block_count : 0, load_blocks);
   graph->heap_bytes = halves[0].heap_bytes + halves[1].heap_bytes;
   graph->overhead_bytes = halves[0].overhead_bytes + halves[1].overhead_bytes;
   graph_index_blocks(graph);
   headers_learn(graph, &halves[0].evidence, &halves[1].evidence);

   run_halves(halves, graph->block_count, find_parents);
   confirm_parents(&halves[0]);
   confirm_parents(&halves[1]);
   find_roots(graph);
   helper_run(graph->block_count, (struct job){list_trees, graph},
              (struct job){link_families, graph});
}
