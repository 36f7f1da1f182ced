/* retained-ir: a unit whose IR has gone into its parent, with all that it still keeps. Empty room
 * in its slabs is left to sparse-slab. */
#include "recorder/rules/rule.h"

void
rule_retained_ir(struct check *check)
{
   const struct graph *graph = check->graph;
   struct finding *finding = rule_finding(check);

   finding->checked = graph->has_finished_parent;
   if (!finding->checked)
      finding->unchecked_reason = "no linked program was alive";

   for (size_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      if (owner->is_consumed && owner->state != OWNER_IN_FLIGHT &&
          (check->exiting || !owner->is_just_consumed))
         rule_claim(check, graph_object(graph, owner->root), SPARE_SLACK);
   }
}
