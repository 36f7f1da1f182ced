/* retained-ir: a shader that is still attached to a linked program, with all that it keeps. Empty
 * room in its slabs is left to sparse-slab. */
#include "check/rule.h"

void
rule_retained_ir(struct check *check)
{
   const struct graph *graph = check->graph;
   struct finding *finding = rule_finding(check);

   finding->checked = graph->newest_program;
   if (!finding->checked)
      finding->gap = "no linked program was alive";

   for (size_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      /* The application may be just about to delete the shaders of its newest program. */
      const bool is_settled =
         check->exiting || graph->shaders.items[owner->shader].program != graph->newest_program;
      if (owner->is_linked && owner->state != OWNER_IN_FLIGHT && is_settled)
         rule_claim(check, graph_object(graph, owner->root), SPARE_SLACK);
   }
}
