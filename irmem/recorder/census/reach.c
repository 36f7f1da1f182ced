/* Any word that looks like a pointer counts as one, so a stale one can hide a leak.
 *
 * A tree is reached as a whole. Its links and the inside of IR are most of the heap's pointers and
 * seldom lead anywhere new, so they are scanned last, and only for pointers into the few pages that
 * still have an unreached block.
 *
 * The heap is full of stale pointers: in blocks that are too large to clear, and in fields that a
 * compiler leaves dangling. Some would hit most leaked copies of IR, which are large and scattered.
 * Such a copy can be freed only by its root, so no other pointer from the heap counts for it.
 */
#include "recorder/census/reach.h"

#include "recorder/census/compiler.h"
#include "recorder/census/peek.h"

enum {
   FILTER_BITS = 1 << 18
};

/* Programs keep tags in the bits that no address has. */
static const uintptr_t address_bits = (uintptr_t)0xffffffffffff;

struct scan {
   struct roots roots;
   const struct graph *graph;
   uintptr_t lowest, span;  /* of the addresses of all blocks */
   VECTOR(bool) is_reached; /* by a block's id; false is certain only for a root */
   id_list reached, ir_roots;
   size_t scanned;   /* of those that are reached */
   bool in_heap;     /* the roots are done */
   uint64_t *filter; /* a bit for each page that is still of interest; NULL until the last part */
};

static size_t
filter_bit(uintptr_t address)
{
   return address / SMALLEST_PAGE % FILTER_BITS;
}

/* Queues `top` and the blocks below it, but at first not the inside of IR. */
static void
queue_blocks(struct scan *scan, const struct object *top)
{
   const struct graph *graph = scan->graph;

   for (const struct object *at = top; at;) {
      const uint32_t id = graph_id(graph, at);
      const struct owner *owner = graph_owner(graph, at);
      const bool is_put_off = !scan->filter && owner->root == id && owner->state != OWNER_PLAIN;
      if (is_put_off)
         *must(vector_push(&scan->ir_roots)) = id;
      if (!graph_is_inner(graph, at))
         *must(vector_push(&scan->reached)) = id;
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
follow(struct scan *scan, uintptr_t address)
{
   const struct graph *graph = scan->graph;
   const uint32_t id = block_index_find(&graph->index, address);
   if (!id || scan->is_reached.items[id])
      return;

   /* A pointer of malloc's own to the end of a block is one to the free memory behind it. */
   const struct object *block = graph_object(graph, id);
   if (address > object_end(block) ||
       (scan->roots.in_allocator && block->size && address == object_end(block)))
      return;
   if (scan->in_heap && is_inside_ir_instance(graph, block, address))
      return;

   const struct object *root = graph_root(graph, block);
   if (!scan->is_reached.items[graph_id(graph, root)])
      queue_blocks(scan, root);
   scan->is_reached.items[id] = scan->is_reached.items[graph_id(graph, root)] = true;
}

static void
scan_bytes(struct scan *scan, uintptr_t start, size_t size)
{
   for (uintptr_t at = start, word; at + WORD <= start + size; at += WORD) {
      memcpy(&word, (const void *)at, WORD);
      word &= address_bits;
      if (word - scan->lowest <= scan->span &&
          (!scan->filter || scan->filter[filter_bit(word) / 64] >> filter_bit(word) % 64 & 1))
         follow(scan, word);
   }
}

static void
scan_copy(struct roots *roots, const uintptr_t *words, size_t count)
{
   scan_bytes((struct scan *)roots, (uintptr_t)words, count * WORD);
}

static void
scan_block(struct scan *scan, const struct object *block)
{
   if (object_is_container(block)) {
      const struct container *container = graph_container(scan->graph, block);
      scan_bytes(scan, block->start, container->control);
      for (uint32_t i = 0; i < container->count; i++) {
         const struct object *inner = graph_object(scan->graph, container->first + i);
         if (!(inner->marks & OBJECT_PLAIN))
            scan_bytes(scan, object_address(inner), object_length(inner));
      }
   } else if (peek_could_be_guarded(block->start, block->size, block->size)) {
      roots_scan_block(&scan->roots, block);
   } else {
      scan_bytes(scan, block->start, scan->filter ? block->payload : 0);
      scan_bytes(scan, object_address(block), object_length(block));
   }
}

static void
scan_queued_blocks(struct scan *scan)
{
   for (; scan->scanned < scan->reached.count; scan->scanned++) {
      graph_prefetch_list(scan->graph, &scan->reached, scan->scanned);
      scan_block(scan, graph_object(scan->graph, scan->reached.items[scan->scanned]));
   }
}

static void
scan_what_was_put_off(struct scan *scan, const id_list *lost)
{
   const struct graph *graph = scan->graph;
   /* IR that a decoder knows points only to what its compiler allocated. Of IR that the program
    * describes, nothing is known. */
   bool ir_could_hold_one = tables_tags.count;

   scan->filter = must(memory_alloc(FILTER_BITS / 8));
   vector_foreach(lost, id) {
      struct object *root = graph_object(graph, *id);
      ir_could_hold_one |= !root->site || compiler_made(root->site);
      graph_foreach_below(graph, root, block) {
         for (uintptr_t at = (uintptr_t)block->start / SMALLEST_PAGE * SMALLEST_PAGE;
              at <= object_end(block); at += SMALLEST_PAGE)
            scan->filter[filter_bit(at) / 64] |= (uint64_t)1 << filter_bit(at) % 64;
      }
   }

   for (size_t i = 0; i < scan->scanned; i++) {
      const struct object *block = graph_object(graph, scan->reached.items[i]);
      graph_prefetch_list(graph, &scan->reached, i);
      scan_bytes(scan, block->start, block->payload);
   }
   scan_queued_blocks(scan);
   for (size_t i = 0; ir_could_hold_one && i < scan->ir_roots.count; i++) {
      queue_blocks(scan, graph_object(graph, scan->ir_roots.items[i]));
      scan_queued_blocks(scan);
   }
   memory_free(scan->filter, FILTER_BITS / 8);
}

static void
list_lost(const struct scan *scan, id_list *lost)
{
   lost->count = 0;
   graph_foreach_block(scan->graph, block) {
      if (!block->parent && !scan->is_reached.items[graph_id(scan->graph, block)])
         *must(vector_push(lost)) = graph_id(scan->graph, block);
   }
}

struct reach
reach_find_lost(const struct graph *graph, struct roots roots)
{
   struct scan scan = {.roots = roots, .graph = graph};
   struct reach reach = {.is_known = true};

   ASSERT(graph->whole);
   if (!graph->block_count)
      return reach;
   scan.roots.scan = scan_copy;
   scan.lowest = graph_object(graph, 1)->start;
   scan.span = object_end(graph_object(graph, graph->block_count)) - scan.lowest;
   must(vector_reserve(&scan.is_reached, graph->block_count + 1));

   roots_scan_all(&scan.roots, graph);
   scan.in_heap = true;
   scan_queued_blocks(&scan);
   list_lost(&scan, &reach.lost);
   if (reach.lost.count) {
      scan_what_was_put_off(&scan, &reach.lost);
      list_lost(&scan, &reach.lost);
   }
   reach.is_known = scan.roots.read_any;

   vector_free(&scan.is_reached);
   vector_free(&scan.reached);
   vector_free(&scan.ir_roots);
   return reach;
}
