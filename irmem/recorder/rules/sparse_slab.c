/* sparse-slab: the empty room in a gc slab or linear buffer that is less than half full. */
#include "recorder/rules/rule.h"

void
rule_sparse_slab(struct check *check)
{
   const struct graph *graph = check->graph;

   rule_needs_ir(check);
   for (size_t i = 0; i < graph->containers.count; i++) {
      const struct container *container = &graph->containers.items[i];
      struct object *block = graph_object(graph, container->object);
      if (container->used < block->size / 2 && rule_judges(check, block))
         rule_claim_slack(check, block);
   }
}
