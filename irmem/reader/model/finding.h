/* What the rules found. */
#ifndef IRMEM_READER_MODEL_FINDING_H
#define IRMEM_READER_MODEL_FINDING_H

#include <stdbool.h>
#include <stdint.h>

#include "shared/holder_class.h"
#include "shared/rule_table.h"

enum finding_status {
   FINDING_UNCHECKED,
   FINDING_CLEAN,
   FINDING_FOUND,
};

/* Objects with the same type, stack and name. */
struct finding_group {
   uint32_t type, stack;
   const char *name; /* a variable's, or NULL */
   uint64_t count, bytes, resident_bytes;
   const char **path; /* from one example to the owner that holds it */
   uint32_t path_length;
   const struct compile *compile; /* if the group is of one compile's peak */
   uint64_t blamed_bytes;         /* what `stack` holds, where that is not all of `bytes`; else 0 */

   /* Who holds the example, or 0. The stacks are of the call that made that holder, and of the
    * blocks in between. */
   uint32_t holder, made_by, through[HOLDING_PATH_LIMIT];
};

struct finding {
   const char *rule;
   enum finding_status status;
   const char *reason; /* why it is unchecked, or what was left out; may be NULL */
   bool partial;  /* of the run: it did not look at every unit, so no snapshot makes it clean */
   bool inferred; /* from function names: a lower bound with no counts, which fails no check */
   uint64_t count, bytes, resident_bytes, used_bytes;
   uint64_t units;    /* how many have it */
   const char *cycle; /* what it rises with, such as "frame", or NULL */
   uint64_t cycles;   /* over how many of those its bytes gathered */
   struct finding_group *groups;
   uint32_t group_count;
};

/* At most one finding a rule. A rule that has none is unchecked. */
struct findings {
   struct finding *items;
   uint32_t count;
};

/* NULL if the rule has none. */
struct finding *findings_find(const struct findings *findings, const char *rule);

/* The rule's finding, added as unchecked if it has none. `rule` is not copied. The pointer lasts
 * until the next one is added. */
struct finding *findings_add(const void *context, struct findings *findings, const char *rule);

const char *finding_status_name(enum finding_status status);
const char *severity_name(enum rule_severity severity);

/* The traits of a rule, with neutral ones for a rule that only a later release knows. */
struct rule_traits rule_traits_by_name(const char *name);
bool rule_name_is_about_ir(const char *name);

/* NULL if this release knows the rule, or else a message that lists those that it knows. */
char *rule_check_name(const void *context, const char *name);

#endif
