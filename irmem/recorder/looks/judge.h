/* From a decoded graph to its findings, which also go into the records of its units. */
#ifndef IRMEM_RECORDER_LOOKS_JUDGE_H
#define IRMEM_RECORDER_LOOKS_JUDGE_H

#include "recorder/census/owners.h"
#include "recorder/rules/units.h"

struct judgement {
   /* For the caller to fill in. */
   struct graph graph;
   struct idleness idle;
   bool exiting, is_last, finds_abandoned;
   const struct pointer_scan *leak_roots; /* see holders_find() */

   struct holders holders; /* of a whole graph, unless calls went past irmem */
   struct sightings sightings;
   struct rule_findings findings;
};

void judge(struct judgement *judgement);

/* Also frees the graph. */
void judge_free(struct judgement *judgement);

#endif
