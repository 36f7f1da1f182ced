#include "recorder/holders/nodes.h"

#include "recorder/census/peek.h"
#include "recorder/census/pointers.h"
#include "recorder/stacks/modules.h"

enum {
   /* A mapping that is larger is no stack. To read it could hold the program up for seconds. */
   LARGEST_MAPPING = 16 << 20,
   READ_AHEAD = 4,
};

struct node_scan {
   struct pointer_scan scan;
   struct holders *holders;
   uint32_t from;
   outside_pointers *outside;
   uint32_t module;
   bool only_globals;
};

void
nodes_make(struct holders *holders)
{
   struct graph *graph = holders->graph;

   must(vector_reserve(&holders->node_ids, graph->objects.count));
   must(vector_push(&holders->nodes));
   graph_foreach_block(graph, top) {
      if (top->parent)
         continue;
      struct node *node = must(vector_push(&holders->nodes));
      node->top = graph_id(graph, top);
      graph_foreach_below(graph, top, object) {
         holders->node_ids.items[graph_id(graph, object)] = node - holders->nodes.items;
         node->bytes += graph_own_bytes(graph, object);
      }
   }

   vector_foreach(&origins.all, origin) {
      const uintptr_t start = spans_entry_start(origin->entry);
      const struct object *block = blocks_is_live(start) ? graph_find_block(graph, start) : NULL;
      if (block && block->start == start && !block->parent &&
          spans_entry_is_of(origin->entry, block->site))
         holders_node_of(holders, block)->origin = origin - origins.all.items + 1;
   }
}

uint32_t
nodes_edge_to(const struct holders *holders, uint32_t block_id, uintptr_t address)
{
   const struct graph *graph = holders->graph;
   const struct object *block = graph_object(graph, block_id);
   const bool is_start = address == object_address(block) || address == block->start;
   const struct owner *owner = graph_owner(graph, block);

   if (owner->is_ir_instance && (owner->root != block_id || !is_start))
      return 0;
   return 2 * holders->node_ids.items[block_id] + (is_start && !block->parent);
}

static void
add_edge(struct pointer_scan *pointers, uint32_t block, uintptr_t address)
{
   struct node_scan *scan = (struct node_scan *)pointers;
   id_list *edges = &scan->holders->edges;
   const uint32_t edge = nodes_edge_to(scan->holders, block, address);

   if (edge / 2 && edge / 2 != scan->from)
      *must(vector_push(edges)) = edge;
}

void
nodes_read_edges(struct holders *holders, uint32_t id, bool with_ir)
{
   const struct graph *graph = holders->graph;
   struct node *node = nodes_get(holders, id);
   if (node->has_edges && !(with_ir && node->has_unread_ir))
      return;

   const struct object *top = graph_object(graph, node->top);
   struct node_scan scan = {{.graph = graph, .visit = add_edge}, .holders = holders, .from = id};

   /* What a driver makes for an object is no stack. A larger block may have untouched pages. */
   scan.scan.trusted_size = node->origin ? 2 * SMALLEST_PAGE : 0;
   node->first_edge = holders->edges.count;
   node->has_edges = true;
   node->has_unread_ir = false;
   for (const struct object *at = top; at;) {
      const struct owner *owner = graph_owner(graph, at);
      const bool is_put_off = !with_ir && owner->ir && owner->root == graph_id(graph, at);
      node->has_unread_ir |= is_put_off;
      if (!graph_is_inner(graph, at) && !(is_put_off && owner->is_ir_instance))
         (is_put_off ? pointers_in_block_alone : pointers_in_block)(&scan.scan, at);
      at = graph_next_below(graph, top, at, !is_put_off && !object_is_container(at));
   }
   node->edge_count = holders->edges.count - node->first_edge;
   holders->lacks_edges |= scan.scan.is_incomplete;
}

void
nodes_read_likely_edges(struct holders *holders)
{
   for (uint32_t id = 1; id < holders->nodes.count; id++) {
      if (id + READ_AHEAD < holders->nodes.count)
         object_prefetch_contents(
            graph_object(holders->graph, nodes_get(holders, id + READ_AHEAD)->top));
      if (nodes_get(holders, id)->origin || nodes_get(holders, id)->bytes <= SMALLEST_PAGE)
         nodes_read_edges(holders, id, false);
   }
}

/* The kernel joins a module's last mapping with any anonymous one behind it. */
static void
narrow(struct pointer_scan *pointers, struct mapping *mapping)
{
   struct node_scan *scan = (struct node_scan *)pointers;
   struct range *range = &mapping->range;
   const uint32_t module = mapping->is_writable ? modules_find(range->start) : 0;
   const uintptr_t module_end = module ? modules_get(module)->range.end : range->start;
   const uintptr_t border = module_end < range->end ? module_end : range->end;

   scan->module = scan->only_globals ? module : 0;
   *(scan->only_globals ? &range->end : &range->start) = border;
   if (!scan->only_globals &&
       (!mapping->is_writable || mapping->is_shared || range->end - border > LARGEST_MAPPING)) {
      scan->holders->is_partial |= mapping->is_writable && !mapping->is_shared;
      range->start = range->end;
   }
}

static void
add_outside_pointer(struct pointer_scan *pointers, uint32_t block, uintptr_t address)
{
   struct node_scan *scan = (struct node_scan *)pointers;
   const uint32_t edge = nodes_edge_to(scan->holders, block, address);

   if (edge / 2)
      *must(vector_push(scan->outside)) = (struct outside_pointer){edge, scan->module};
}

void
nodes_read_outside(struct holders *holders, outside_pointers *pointers, bool only_globals)
{
   struct node_scan scan = {
      {.graph = holders->graph, .visit = add_outside_pointer, .narrow = narrow},
      holders,
      .outside = pointers,
      .only_globals = only_globals};

   pointers->count = 0;
   pointers_in_roots(&scan.scan);
   holders->is_partial |= scan.scan.is_incomplete;
}

struct target_scan {
   struct pointer_scan scan;
   const struct holders *holders;
   uint32_t first_object;
   bool has_several;
};

static void
note_object(struct pointer_scan *pointers, uint32_t block, uintptr_t address)
{
   struct target_scan *scan = (struct target_scan *)pointers;
   const struct node *node =
      nodes_get(scan->holders, nodes_edge_to(scan->holders, block, address) / 2);

   if (!node->kinds)
      return;
   scan->has_several |= scan->first_object && scan->first_object != node->object;
   scan->first_object = node->object;
}

unsigned
holders_count_targets(const struct holders *holders, const struct object *block)
{
   struct target_scan scan = {{.graph = holders->graph, .visit = note_object}, holders, 0, false};

   pointers_in_block_alone(&scan.scan, block);
   return (scan.first_object != 0) + scan.has_several;
}
