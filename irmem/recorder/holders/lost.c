/* Finds the nodes that the program can no longer reach, as a conservative collector would.
 *
 * The edges between nodes leave out ralloc's headers and the inside of IR, which have most of the
 * heap's pointers and seldom lead anywhere new. Those are read only if some node is still not
 * reached, and only for pointers to such nodes.
 */
#include "recorder/census/compiler.h"
#include "recorder/holders/nodes.h"

struct marking {
   struct pointer_scan scan;
   struct holders *holders;
   id_list reached; /* nodes, in that order */
   size_t followed; /* how many of them have had their edges followed */
};

static bool
has_reached_all(const struct marking *marking)
{
   return marking->reached.count + 1 == marking->holders->nodes.count;
}

static void
reach(struct marking *marking, uint32_t id)
{
   struct node *node = nodes_get(marking->holders, id);

   if (node->is_lost)
      *must(vector_push(&marking->reached)) = id;
   node->is_lost = false;
}

/* From outside the heap, a pointer into the middle of IR counts too. */
static void
visit(struct pointer_scan *scan, uint32_t block, uintptr_t address)
{
   struct marking *marking = (struct marking *)scan;

   reach(marking, scan->mapping ? marking->holders->node_ids.items[block]
                                : nodes_edge_to(marking->holders, block, address) / 2);
}

static void
follow_edges(struct marking *marking)
{
   struct holders *holders = marking->holders;

   while (marking->followed < marking->reached.count && !has_reached_all(marking)) {
      const uint32_t id = marking->reached.items[marking->followed++];
      const struct node *node = nodes_get(holders, id);
      nodes_read_edges(holders, id, false);
      for (uint32_t i = 0; i < node->edge_count; i++)
         reach(marking, holders->edges.items[node->first_edge + i] / 2);
   }
}

static void
watch_block(struct pointer_scan *scan, const struct object *block)
{
   pointers_watch(scan, (struct range){block->start, object_end(block)}, 1);
   if (!(block->marks & OBJECT_SUMMARIZED))
      return;

   const struct summary *summary = graph_summary(scan->graph, block);
   for (uint32_t i = 0; i < summary->block_count; i++) {
      const uintptr_t start = summary->blocks[i].start;
      pointers_watch(scan, (struct range){start, start + blocks_read(start).size}, 1);
   }
}

/* Limits the scan to the nodes that are not reached, and returns whether IR could point to any. IR
 * that a decoder knows points only to what its compiler allocated. Of IR that the program
 * describes, nothing is known. */
static bool
watch_unreached(struct marking *marking)
{
   const struct graph *graph = marking->scan.graph;
   uint64_t bytes = 0;
   bool could_be_in_ir = tables_tags.count;

   vector_foreach(&marking->holders->nodes, node)
      bytes += node->is_lost ? node->bytes : 0;
   pointers_begin_watching(&marking->scan, bytes);
   vector_foreach(&marking->holders->nodes, node) {
      struct object *top = graph_object(graph, node->top);
      if (!node->is_lost)
         continue;
      could_be_in_ir |= !top->site || compiler_made(top->site);
      graph_foreach_below(graph, top, object) {
         if (!graph_is_inner(graph, object))
            watch_block(&marking->scan, object);
      }
   }
   return could_be_in_ir;
}

static void
read_what_edges_lack(struct marking *marking, const struct node *node, bool enters_ir)
{
   const struct graph *graph = marking->scan.graph;
   struct object *top = graph_object(graph, node->top);

   graph_foreach_below(graph, top, block) {
      if (graph_is_inner(graph, block))
         continue;
      pointers_in_header(&marking->scan, block);
      if (node->has_unread_ir && enters_ir)
         pointers_in_block(&marking->scan, block);
      else if (node->has_unread_ir && graph_owner(graph, block)->root == graph_id(graph, block))
         pointers_in_block_alone(&marking->scan, block);
   }
}

bool
lost_find(struct holders *holders, struct pointer_scan roots)
{
   struct marking marking = {.scan = roots, .holders = holders};

   marking.scan.graph = holders->graph;
   marking.scan.visit = visit;
   for (uint32_t id = 1; id < holders->nodes.count; id++)
      nodes_get(holders, id)->is_lost = true;
   if (!has_reached_all(&marking))
      pointers_in_roots(&marking.scan);
   follow_edges(&marking);

   const bool enters_ir = !has_reached_all(&marking) && watch_unreached(&marking);
   for (size_t i = 0; i < marking.reached.count && !has_reached_all(&marking); i++) {
      read_what_edges_lack(&marking, nodes_get(holders, marking.reached.items[i]), enters_ir);
      follow_edges(&marking);
   }

   const bool is_known =
      !(marking.scan.is_incomplete || holders->lacks_edges) || has_reached_all(&marking);
   for (uint32_t id = 1; !is_known && id < holders->nodes.count; id++)
      nodes_get(holders, id)->is_lost = false;
   vector_free(&marking.scan.areas);
   vector_free(&marking.reached);
   return is_known;
}
