/* Runs the rules over a graph. They see roles, edges and owners, and never a compiler's layouts. */
#ifndef IRMEM_RECORDER_RULES_CHECK_H
#define IRMEM_RECORDER_RULES_CHECK_H

#include "recorder/holders/holders.h"
#include "shared/rule_table.h"

enum {
   GROUP_NAME_LIMIT = 64,
   GROUP_PATH_LIMIT = 256
};

struct tally {
   uint64_t count, bytes;
};

/* The objects of one finding that have the same type, site and name. */
struct group {
   uint32_t type, site;
   struct tally tally;
   uint64_t resident_bytes;
   uint64_t example_rank;
   char name[GROUP_NAME_LIMIT];
   char path[GROUP_PATH_LIMIT]; /* from an example to its owner, one step a line */

   /* Where it bears on the blame: who holds an example, the stack of the call that made that
    * holder, and the sites of the blocks in between. */
   uint32_t holder, made_by, through[HOLDING_PATH_LIMIT];
};

struct rule_finding {
   bool checked;
   bool is_partial;              /* for the run: some units were not judged */
   const char *unchecked_reason; /* what was left out: a finding with one is never clean */
   struct tally tally;
   uint64_t resident_bytes, used_bytes;
   unsigned units;
   const char *cycle; /* for growth: what it rises with, and how many of those there have been */
   uint64_t cycles;
   VECTOR(struct group) groups;
   struct map group_ids;
};

struct rule_findings {
   struct rule_finding rules[RULE_COUNT];
};

/* A unit's own IR is finished first, and the copies that are made for its parent later. */
enum unit_part {
   PART_OWN,
   PART_COPIES,
   UNIT_PARTS
};

/* What one rule has found in one unit. */
struct rule_verdict {
   struct tally tally;
   bool was_counted[UNIT_PARTS]; /* for the run, by an earlier check */
   bool is_counted[UNIT_PARTS];  /* by this one */
   bool was_found;               /* the run's finding has the unit among its `units` */
};

struct unit_verdict {
   struct rule_verdict rules[RULE_COUNT];
};

/* What the rules have claimed inside the trees of units, as a list for each owner. Ids count
 * from 1.
 */
struct claim_log {
   VECTOR(struct logged_claim {
      struct summary_claim claim;
      uint32_t previous;
   })
   all;
   id_list last_of_owner;
};

struct check {
   struct graph *graph;
   struct rule_findings *findings;
   struct rule_findings *run_findings; /* also gets what is new in a unit; may be NULL */
   struct unit_verdict *verdicts;      /* one for each of the graph's units, from 0 */
   struct claim_log *log;              /* may be NULL */
   const struct holders *holders;      /* NULL unless they are known */
   bool finds_abandoned; /* the graph is whole, and the calling thread is not freeing */
   bool is_idle;         /* no thread is in the middle of a compile */
   bool exiting;
   bool is_last;     /* the application will delete nothing more */
   bool seeks_leaks; /* its exit handlers have run */

   /* If set, only objects that it accepts are findings. */
   bool (*accepts)(const struct graph *graph, const struct object *object, void *data);
   void *data;

   enum rule_id rule; /* the one that is running */
   id_list suspects;  /* symbol tables, and objects with a role that no IR needs */
};

void check_run(struct check *check);

/* "found", "clean" or "unchecked". */
const char *check_status(const struct rule_finding *finding);

/* Adds `more` to the finding's group that has the key, and to its sums. Of two examples, that with
 * the lower rank stays. */
void check_add_group(struct rule_finding *finding, uint64_t key, const struct group *more);

/* These leave them empty. */
void check_free_finding(struct rule_finding *finding);
void check_free_findings(struct rule_findings *findings);

#endif
