/* What a rule is made from. Each is a function, in a file of its own, that says whether it could
 * check and then claims the objects that it finds. */
#ifndef IRMEM_RECORDER_RULES_RULE_H
#define IRMEM_RECORDER_RULES_RULE_H

#include "recorder/rules/check.h"

/* rule_outside_census() stands in for each rule that a census cannot judge. */
#define RULE_DECLARATION(id, function, ...) void function(struct check *check);
RULE_TABLE(RULE_DECLARATION)

static inline struct rule_finding *
rule_finding(const struct check *check)
{
   return &check->findings->rules[check->rule];
}

/* The suspect at an index, or NULL after the last. */
struct object *rule_suspect(const struct check *check, size_t index);

static inline bool
rule_is_dead(const struct object *object)
{
   return !(object->marks & (OBJECT_CONTAINED | OBJECT_USED));
}

/* For a rule that judges IR: sets `checked` and `unchecked_reason` from the state of the owners. */
void rule_needs_ir(struct check *check);

static inline bool
rule_judges(const struct check *check, const struct object *object)
{
   return graph_owner(check->graph, object)->state == OWNER_AT_REST;
}

/* What a claim leaves out of an object's tree, besides what is claimed already. */
enum {
   SPARE_OTHER_OWNERS = 1 << 0,
   SPARE_CONTAINED = 1 << 1, /* nodes that are part of some IR */
   SPARE_NODES = 1 << 2,
   SPARE_SLACK = 1 << 3, /* the bytes of containers that are in no object */
};

struct claim {
   uint64_t bytes, resident_bytes, used_bytes;
   unsigned count; /* 1, or 0 for a further part of what has been counted */
};

/* Adds what is not yet claimed of one object to a claim that the caller counts itself. */
void rule_take(const struct graph *graph, struct object *object, struct claim *claim);

/* The same for an object and its tree, as a claim of its own. */
struct claim rule_take_tree(const struct graph *graph, struct object *head, unsigned spare);

/* Counts one finding, with the bytes of the object, its name and its tree. Does nothing if the
 * object is claimed already. */
void rule_claim(struct check *check, struct object *object, unsigned spare);

/* Counts one finding, with the bytes of a container that are in no object. Its holes are a group
 * of their own. */
void rule_claim_slack(struct check *check, struct object *block);

/* Counts what the running rule claimed inside the trees that have summaries. */
void rule_repeat_claims(struct check *check);

#endif
