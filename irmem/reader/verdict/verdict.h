/* A rule's outcome for a report, from the snapshots and the whole run, after suppressions. */
#ifndef IRMEM_READER_VERDICT_VERDICT_H
#define IRMEM_READER_VERDICT_VERDICT_H

#include "reader/model/blame.h"
#include "reader/verdict/report.h"

/* What fixing a finding gains. Bytes of different kinds do not add up. */
enum gain {
   GAIN_LASTING_HEAP,
   GAIN_PEAK,
   GAIN_EACH_SHADER, /* its bytes are summed over shaders that were not all alive at once */
   GAIN_TIME,
   GAIN_RESIDENT, /* memory outside the live heap */
   GAIN_COUNT,
};

struct verdict {
   struct rule_traits rule;
   enum finding_status status; /* found if either finding is; else clean if either is */
   const char *reason;         /* why it is unchecked, or what was left out; may be NULL */
   bool out_of_scope;          /* it needs the whole heap, and the profile has only ralloc */

   /* The report's snapshot, or the one at exit where only that can tell. */
   const struct snapshot *snapshot;
   struct finding live;
   struct finding run; /* over every shader judged, deleted ones too */

   uint64_t suppressed_count, suppressed_bytes;

   /* Of one that is found. */
   enum party party;    /* whose fix it is */
   const char *library; /* its file's name, for PARTY_LIBRARY */
   enum gain gain;
   uint64_t rank;            /* the same for all with that gain; the highest is read first */
   const char *overlap_rule; /* a finding of another moment that has some of these bytes, or NULL */
   uint64_t overlap_bytes;   /* which reports leave to that one; checks and budgets do not */
};

/* Fills in the report's verdicts and suppressed. */
void verdicts_decide(struct report *report);

/* Sets the overlap of each. It is in overlap.c. */
void verdicts_find_overlaps(struct report *report);

/* NULL if the report has none. */
const struct verdict *verdict_for(const struct report *report, const char *rule);

/* The finding that reports show: the live one, unless only the whole run found anything. */
const struct finding *verdict_shown(const struct verdict *verdict);

/* Reads a group's stack, with trace->first at the call that is to blame. */
void verdict_read_stack(struct call_trace *trace, const struct report *report,
                        const struct verdict *verdict, const struct finding_group *group);

/* Whether a group's path is an example and what is wrong with it, and not what holds it. */
bool verdict_has_prose_paths(const struct verdict *verdict);

/* Whether it is known how much of it is in RAM. Only a census measures that. */
bool verdict_has_resident(const struct report *report, const struct verdict *verdict);

/* Its bytes, less those that another finding has. */
uint64_t verdict_saving(const struct verdict *verdict);

/* Why its figures are only a lower bound, which cannot be compared with another run's or pass a
 * limit, or NULL if they are whole. */
const char *verdict_why_partial(const struct report *report, const struct verdict *verdict);

/* The most that was seen, live or over the run, which is what limits and comparisons go by. */
uint64_t verdict_count(const struct verdict *verdict);
uint64_t verdict_bytes(const struct verdict *verdict);

#endif
