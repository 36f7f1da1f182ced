/* A tree is reached as a whole. Its links and the inside of IR are most of the heap's pointers and
 * seldom lead anywhere new, and large blocks are mostly data. So these are scanned last, and the
 * scan ends as soon as every tree is reached.
 *
 * A compiler leaves fields dangling, and some of those would hit most leaked copies of IR, which
 * are large and scattered. Such a copy can be freed only by its root, so no other pointer from the
 * heap counts for it.
 */
#include "recorder/census/reach.h"

#include "recorder/census/compiler.h"
#include "shared/base/system.h"

struct block_queue {
   id_list ids;
   size_t scanned;
};

struct marking {
   struct pointer_scan scan;
   VECTOR(bool) is_reached; /* by a block's id; false is certain only for a root */
   struct block_queue small, large;
   id_list ir_roots;
   uint32_t unreached_trees;
   bool enters_ir;
};

/* Queues `top` and the blocks below it, but at first not those of IR. */
static void
queue_blocks(struct marking *marking, const struct object *top)
{
   const struct graph *graph = marking->scan.graph;

   for (const struct object *at = top; at;) {
      const uint32_t id = graph_id(graph, at);
      const struct owner *owner = graph_owner(graph, at);
      const bool is_put_off = !marking->enters_ir && owner->root == id &&
                              (owner->state != OWNER_PLAIN || at->marks & OBJECT_SUMMARIZED);
      if (is_put_off)
         *must(vector_push(&marking->ir_roots)) = id;
      if (!graph_is_inner(graph, at))
         *must(vector_push(at->size <= SMALLEST_PAGE ? &marking->small.ids : &marking->large.ids)) =
            id;
      at = graph_next_below(graph, top, at, !is_put_off);
   }
}

static bool
is_inside_ir_instance(const struct graph *graph, const struct object *block, uintptr_t address)
{
   const struct owner *owner = graph_owner(graph, block);
   if (!owner->is_ir_instance)
      return false;

   const struct object *root = graph_object(graph, owner->root);
   return address != root->start && address != object_address(root);
}

static void
follow(struct pointer_scan *scan, uint32_t id, uintptr_t address)
{
   struct marking *marking = (struct marking *)scan;
   const struct graph *graph = scan->graph;
   const struct object *block = graph_object(graph, id);

   if (!scan->mapping && is_inside_ir_instance(graph, block, address))
      return;

   const struct object *root = graph_root(graph, block);
   if (!marking->is_reached.items[graph_id(graph, root)]) {
      marking->unreached_trees--;
      queue_blocks(marking, root);
   }
   marking->is_reached.items[id] = marking->is_reached.items[graph_id(graph, root)] = true;
}

static void
scan_queues(struct marking *marking, bool with_headers)
{
   struct pointer_scan *scan = &marking->scan;

   while (marking->unreached_trees) {
      struct block_queue *queue =
         marking->small.scanned < marking->small.ids.count ? &marking->small : &marking->large;
      if (queue->scanned == queue->ids.count)
         return;

      graph_prefetch_list(scan->graph, &queue->ids, queue->scanned);
      const struct object *block = graph_object(scan->graph, queue->ids.items[queue->scanned++]);
      if (with_headers)
         pointers_in_header(scan, block);
      if (marking->enters_ir)
         pointers_in_block(scan, block);
      else
         pointers_in_block_alone(scan, block);
   }
}

static void
scan_skipped_headers(struct marking *marking, const struct block_queue *queue)
{
   for (size_t i = 0; i < queue->scanned; i++) {
      graph_prefetch_list(marking->scan.graph, &queue->ids, i);
      pointers_in_header(&marking->scan, graph_object(marking->scan.graph, queue->ids.items[i]));
   }
}

static void
list_lost(const struct marking *marking, id_list *lost)
{
   const struct graph *graph = marking->scan.graph;

   lost->count = 0;
   graph_foreach_block(graph, block) {
      if (!block->parent && !marking->is_reached.items[graph_id(graph, block)])
         *must(vector_push(lost)) = graph_id(graph, block);
   }
}

/* IR that a decoder knows points only to what its compiler allocated. Of IR that the program
 * describes, nothing is known. */
static bool
ir_could_hold_any(const struct graph *graph, const id_list *lost)
{
   vector_foreach(lost, id) {
      const uint32_t site = graph_object(graph, *id)->site;
      if (tables_tags.count || !site || compiler_made(site))
         return true;
   }
   return false;
}

struct reach
reach_find_lost(struct pointer_scan scan)
{
   const struct graph *graph = scan.graph;
   struct marking marking = {.scan = scan};
   struct reach reach = {0};

   ASSERT(graph->whole);
   must(vector_reserve(&marking.is_reached, graph->block_count + 1));
   marking.scan.visit = follow;
   marking.scan.is_done = marking.is_reached.items;
   graph_foreach_block(graph, block)
      marking.unreached_trees += !block->parent;
   if (graph->block_count)
      pointers_in_roots(&marking.scan);
   scan_queues(&marking, false);
   list_lost(&marking, &reach.lost);

   if (reach.lost.count) {
      scan_skipped_headers(&marking, &marking.small);
      scan_skipped_headers(&marking, &marking.large);
      scan_queues(&marking, true);
      marking.enters_ir = ir_could_hold_any(graph, &reach.lost);
      for (size_t i = 0; marking.enters_ir && i < marking.ir_roots.count; i++) {
         queue_blocks(&marking, graph_object(graph, marking.ir_roots.items[i]));
         scan_queues(&marking, true);
      }
      list_lost(&marking, &reach.lost);
   }
   reach.is_known = !marking.scan.is_incomplete || !reach.lost.count;

   vector_free(&marking.is_reached);
   vector_free(&marking.small.ids);
   vector_free(&marking.large.ids);
   vector_free(&marking.ir_roots);
   return reach;
}
