#include "runtime/judge.h"

void
judge(struct judgement *judgement)
{
   struct graph *graph = &judgement->graph;
   struct sightings *sightings = &judgement->sightings;

   owners_settle(graph, judgement->idle);
   units_sight(sightings, graph);
   check_run(&(struct check){.graph = graph,
                             .findings = &judgement->findings,
                             .run_findings = &units_findings,
                             .verdicts = sightings->verdicts.items,
                             .exiting = judgement->exiting,
                             .reach = judgement->reach});
   units_update(sightings, graph);

   /* See postpone.h. */
   for (size_t i = 1; i < graph->units.count; i++) {
      if (sightings->all.items[i].id && sightings->all.items[i].judged)
         blocks_set_tripwire(graph->units.items[i].source, false);
   }
}

void
judge_free(struct judgement *judgement)
{
   check_free_findings(&judgement->findings);
   units_free_sightings(&judgement->sightings);
   graph_free(&judgement->graph);
}
