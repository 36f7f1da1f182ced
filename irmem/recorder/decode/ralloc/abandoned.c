#include "recorder/decode/ralloc/abandoned.h"

#include "recorder/decode/ralloc/links.h"
#include "recorder/stacks/modules.h"
#include "recorder/stacks/site_groups.h"
#include "recorder/state/side_stack.h"

#include <pthread.h>

enum {
   /* More than stale pointers would explain. */
   FEWEST_HELD = 8,
   READ_AHEAD = 4,
};

static void
count_areas(struct abandoned_search *search, const struct object *block, int change)
{
   pointers_watch(&search->scan, (struct range){block->start, object_end(block)}, change);
}

static bool
is_worth_reading_on(const struct abandoned_search *search)
{
   return search->bytes > search->negligible_bytes;
}

static uintptr_t
destructor_of(const struct object *block)
{
   return links_at(block->start)[LINK_DESTRUCTOR];
}

/* ralloc_parent() leads from a block to each one above it. */
static void
clear(struct abandoned_search *search, uint32_t id)
{
   for (const struct object *block; !search->is_needed.items[id]; id = block->parent) {
      block = graph_object(search->scan.graph, id);
      search->is_needed.items[id] = true;
      search->bytes -= block->size;
      count_areas(search, block, -1);
      *must(vector_push(&search->cleared)) = id;
      if (destructor_of(block))
         ++*must(map_at(&search->held_by_destructor, destructor_of(block)));
   }
}

/* Only ralloc points to a header: in its links, and on the stack while it is at work. */
static void
visit(struct pointer_scan *scan, uint32_t id, uintptr_t address)
{
   struct abandoned_search *search = (struct abandoned_search *)scan;

   if (search->is_in_stack || address != graph_object(scan->graph, id)->start)
      clear(search, id);
}

static void
read_block(struct abandoned_search *search, uint32_t id)
{
   const struct object *block = graph_object(search->scan.graph, id);

   pointers_in_bytes(&search->scan, block->start, block->size, block->payload);
}

static bool
is_container(const struct object *block)
{
   return object_is_container(block) ||
          (block->site && site_groups_site_makes_containers(block->site));
}

/* A gc slab, or a further buffer of a linear context, is its parent's own storage. A block may also
 * exist for its destructor alone, unless others with that destructor show that the program keeps
 * pointers to such blocks. */
static bool
goes_with_parent(const struct abandoned_search *search, const struct object *block)
{
   return tables_site(block->site)->kind == SITE_GC_SLAB ||
          (is_container(block) && is_container(graph_parent(search->scan.graph, block))) ||
          (search->has_read_graph && destructor_of(block) &&
           map_get(&search->held_by_destructor, destructor_of(block)) < FEWEST_HELD);
}

static void
settle(struct abandoned_search *search)
{
   for (uint64_t before = UINT64_MAX; before != search->bytes;) {
      while (search->cleared.count && is_worth_reading_on(search))
         read_block(search, search->cleared.items[--search->cleared.count]);
      before = search->bytes;
      size_t count = 0;
      vector_foreach(&search->suspects, id) {
         const struct object *block = graph_object(search->scan.graph, *id);
         if (!search->is_needed.items[*id] && search->is_needed.items[block->parent] &&
             goes_with_parent(search, block))
            clear(search, *id);
         if (!search->is_needed.items[*id])
            search->suspects.items[count++] = *id;
      }
      search->suspects.count = count;
   }
}

static bool
leads_out_of_graph(const struct graph *graph, uintptr_t link)
{
   const struct object *block = link ? graph_find_block(graph, link) : NULL;
   return link && (!block || block->start != link);
}

/* The parent of a block that is not judged, or not in the graph, may be needed for its sake. */
static void
clear_parents_of_others(struct abandoned_search *search)
{
   const struct graph *graph = search->scan.graph;
   const bool has_all = graph->whole && !graph->summarized.count;

   graph_foreach_block(graph, block) {
      const uintptr_t *links = block->is_ralloc && !has_all ? links_of(block) : NULL;
      if (links && !search->is_needed.items[graph_id(graph, block)] &&
          leads_out_of_graph(graph, links[LINK_CHILD]))
         clear(search, graph_id(graph, block));
      if (!search->is_needed.items[block->parent] &&
          (search->is_needed.items[graph_id(graph, block)] ||
           (links && leads_out_of_graph(graph, links[LINK_NEXT]))))
         clear(search, block->parent);
   }
}

/* A module's constants were there before any block of a compile. Below a thread's frames lie those
 * that have returned. glibc puts a guard page at one end of the stack that it maps for a thread,
 * and the thread's descriptor at the other. */
static void
leave_out_old_memory(struct pointer_scan *scan, struct mapping *mapping)
{
   const struct range range = mapping->range;

   if (!scan->graph->whole && !mapping->is_writable && modules_find(range.start))
      mapping->range.start = range.end;
   if (scan->stack_top > range.start && scan->stack_top < (uintptr_t)pthread_self() &&
       (uintptr_t)pthread_self() < range.end && !system_is_readable(range.start - 1))
      mapping->range.start = scan->stack_top;
}

/* A suspect is read only once it is cleared. */
static void
read_blocks(struct abandoned_search *search, bool of_ralloc)
{
   const struct graph *graph = search->scan.graph;
   id_list ids = {0};

   graph_foreach_block(graph, block) {
      if (block->is_ralloc == of_ralloc && search->is_needed.items[graph_id(graph, block)])
         *must(vector_push(&ids)) = graph_id(graph, block);
   }
   for (size_t i = 0; i < ids.count && is_worth_reading_on(search); i++) {
      if (i + READ_AHEAD < ids.count)
         object_prefetch_contents(graph_object(graph, ids.items[i + READ_AHEAD]));
      read_block(search, ids.items[i]);
   }
   vector_free(&ids);
   search->has_read_graph = !of_ralloc;
   settle(search);
}

/* The objects in the gc slabs of Mesa 22.3 are not aligned, and nor are packed structures. */
void
abandoned_begin(struct abandoned_search *search, struct graph *graph,
                bool (*is_judged)(const struct object *block, void *data), void *data,
                uint64_t negligible_bytes)
{
   *search = (struct abandoned_search){.negligible_bytes = negligible_bytes};
   must(vector_reserve(&search->is_needed, graph->block_count + 1));
   memset(search->is_needed.items, true, graph->block_count + 1);
   graph_foreach_block(graph, block) {
      if (block->is_ralloc && block->site && is_judged(block, data) && links_of(block) &&
          !links_is_root(block)) {
         search->is_needed.items[graph_id(graph, block)] = false;
         *must(vector_push(&search->suspects)) = graph_id(graph, block);
         search->bytes += block->size;
      }
   }
   if (!is_worth_reading_on(search))
      return;

   search->scan = (struct pointer_scan){.graph = graph,
                                        .visit = visit,
                                        .is_done = search->is_needed.items,
                                        .reads_unaligned = true,
                                        .stack_top = side_stack_program_frames(),
                                        .narrow = leave_out_old_memory};
   pointers_begin_watching(&search->scan, search->bytes);
   vector_foreach(&search->suspects, id)
      count_areas(search, graph_object(graph, *id), 1);
   clear_parents_of_others(search);

   search->is_in_stack = true;
   pointers_in_latest_frames(&search->scan);
   search->is_in_stack = false;
   /* Most suspects are held from within their tree, and then the other blocks need not be read. */
   read_blocks(search, true);
   if (is_worth_reading_on(search))
      read_blocks(search, false);
}

/* Only ranks lead from any address in a large block to its start. */
static void
rank_blocks(struct graph *graph)
{
   struct block_index *index = &graph->index;

   block_index_rank_all(index);
   vector_foreach(&index->stretches, stretch)
      stretch->last_size = graph->heap_bytes;
   graph_foreach_block(graph, block)
      index->ids_by_rank.items[block_index_rank(index, block->start)] = graph_id(graph, block);
   index->widest.last_size = graph->heap_bytes;
}

bool
abandoned_prove(struct abandoned_search *search)
{
   struct graph *graph = (struct graph *)search->scan.graph;

   if (is_worth_reading_on(search)) {
      if (!graph->whole)
         rank_blocks(graph);
      pointers_in_roots(&search->scan);
      settle(search);
   }
   if (is_worth_reading_on(search)) {
      if (!graph->whole)
         pointers_in_done_blocks(&search->scan);
      vector_foreach(&graph->summarized, tree)
         pointers_in_block(&search->scan, graph_object(graph, tree->root));
      settle(search);
   }
   if (!is_worth_reading_on(search))
      search->suspects.count = 0;
   return !search->scan.is_incomplete || !search->suspects.count;
}

struct object *
abandoned_head(const struct abandoned_search *search, uint32_t id)
{
   struct object *block = graph_object(search->scan.graph, id);

   while (!search->is_needed.items[block->parent])
      block = graph_parent(search->scan.graph, block);
   return block;
}

void
abandoned_free(struct abandoned_search *search)
{
   vector_free(&search->suspects);
   vector_free(&search->is_needed);
   vector_free(&search->scan.areas);
   vector_free(&search->cleared);
   map_free(&search->held_by_destructor);
}
