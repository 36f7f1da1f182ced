/* Runs the rules over a graph. They see roles, edges and owners, and never a compiler's layouts. */
#ifndef IRMEM_CHECK_CHECK_H
#define IRMEM_CHECK_CHECK_H

#include "census/reach.h"

/* In the order in which they claim bytes. */
enum rule_id {
   RULE_LEAK,
   RULE_DEAD_BUILTIN,
   RULE_UNUSED_BUILTIN,
   RULE_DEAD_IR,
   RULE_SYMBOL_TABLE,
   RULE_DUPLICATE_IR,
   RULE_RETAINED_IR,
   RULE_SPARSE_SLAB,
   RULE_COUNT,
};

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
};

struct finding {
   bool checked;
   const char *gap; /* what could not be checked: a finding with a gap is never clean */
   struct tally tally;
   uint64_t resident_bytes, used_bytes;
   unsigned shaders;
   VECTOR(struct group) groups;
   struct map group_ids;
};

struct findings {
   struct finding rules[RULE_COUNT];
};

/* What the rules found in one of the graph's shaders. */
struct verdict {
   struct tally rules[RULE_COUNT];
   /* A bit for each rule that has counted the shader for the run, and RULE_COUNT higher a bit for
    * each that has counted its linked copies, which come later. */
   unsigned in_run_findings, in_these_findings;
};

enum suspicion {
   SUSPECT_DEAD,           /* has a role, but no IR contains or uses it */
   SUSPECT_UNUSED_BUILTIN, /* contained, but not used */
   SUSPECT_SYMBOL_TABLE,
   SUSPICIONS
};

struct check {
   struct graph *graph;
   struct findings *findings;
   struct findings *run_findings; /* also gets what is new in a shader; may be NULL */
   struct verdict *verdicts;      /* one for each of the graph's shaders, from 0 */
   bool exiting;
   const struct reach *reach; /* NULL unless its exit handlers have run */

   /* If set, only objects that it accepts are findings. */
   bool (*accepts)(const struct graph *graph, const struct object *object, void *data);
   void *data;

   enum rule_id rule;                     /* the one that is running */
   VECTOR(uint32_t) suspects[SUSPICIONS]; /* see rule.h */
};

void check_run(struct check *check);

const char *check_rule_name(enum rule_id rule);

/* "found", "clean" or "unchecked". */
const char *check_status(const struct finding *finding);

void check_free_findings(struct findings *findings);

#endif
