/* A rule's outcome for a report, from the snapshots and the whole run, after suppressions. */
#ifndef IRMEM_REPORT_VERDICT_H
#define IRMEM_REPORT_VERDICT_H

#include "report/report.h"

struct verdict {
   struct rule_traits rule;    /* with its fixer decided */
   enum finding_status status; /* found if either finding is; else clean if either is */
   const char *reason;         /* why it is unchecked, or what was left out; may be NULL */
   bool out_of_scope;          /* it needs the whole heap, and the profile has only ralloc */

   /* The report's snapshot, or the one at exit where only that can tell. */
   const struct snapshot *snapshot;
   struct finding live;
   struct finding run; /* over every shader judged, deleted ones too */

   uint64_t suppressed_count, suppressed_bytes;
};

/* Fills in the report's verdicts and suppressed. */
void verdicts_decide(struct report *report);

/* NULL if the report has none. */
const struct verdict *verdict_for(const struct report *report, const char *rule);

/* The finding that reports show: the live one, unless only the whole run found anything. */
const struct finding *verdict_shown(const struct verdict *verdict);

/* The most that was seen, live or over the run, which is what limits and comparisons go by. */
uint64_t verdict_count(const struct verdict *verdict);
uint64_t verdict_bytes(const struct verdict *verdict);

#endif
