#include "recorder/looks/judge.h"

#include "recorder/census/attribution.h"
#include "recorder/looks/standalone.h"
#include "recorder/looks/summarize.h"
#include "recorder/rules/abandoned.h"
#include "recorder/write/coverage.h"

/* With an API, the spans tell exactly which threads are compiling. */
static bool
is_idle(const struct judgement *judgement)
{
   if (!attribution_is_known())
      return judgement->idle.this_thread && judgement->idle.other_threads;
   threads_foreach(thread) {
      if (thread != threads_self && thread->spans.current)
         return false;
   }
   return judgement->idle.this_thread;
}

void
judge(struct judgement *judgement)
{
   struct graph *graph = &judgement->graph;
   struct sightings *sightings = &judgement->sightings;
   struct claim_log log = {0};
   const bool summarizes = !judgement->is_last && summarize_is_worthwhile(graph);

   owners_settle(graph, judgement->idle);
   units_sight(sightings, graph);
   if (graph->whole && !state_only_ralloc && !state_hidden_calls)
      holders_find(&judgement->holders, graph, judgement->leak_roots, judgement->is_last);
   check_run(&(struct check){.graph = graph,
                             .findings = &judgement->findings,
                             .run_findings = &units_findings,
                             .verdicts = sightings->verdicts.items,
                             .log = summarizes ? &log : NULL,
                             .holders = judgement->holders.graph ? &judgement->holders : NULL,
                             .finds_abandoned = judgement->finds_abandoned,
                             .is_idle = judgement->finds_abandoned && is_idle(judgement),
                             .exiting = judgement->exiting,
                             .is_last = judgement->is_last,
                             .seeks_leaks = judgement->leak_roots});
   units_update(sightings, graph);
   if (summarizes && (graph->whole || !abandoned_is_likely(graph)))
      summarize_trees(graph, &log);
   vector_free(&log.all);
   vector_free(&log.last_of_owner);

   if (graph->whole)
      coverage_note_forgotten(&judgement->findings.rules[RULE_FORGOTTEN_OBJECT]);
   for (size_t i = 1; !attribution_is_known() && i < graph->units.count; i++) {
      if (sightings->all.items[i].id && sightings->all.items[i].judged)
         standalone_forget(graph->units.items[i].address);
   }
}

void
judge_free(struct judgement *judgement)
{
   check_free_findings(&judgement->findings);
   holders_free(&judgement->holders);
   units_free_sightings(&judgement->sightings);
   graph_free(&judgement->graph);
}
