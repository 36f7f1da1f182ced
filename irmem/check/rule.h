/* What a rule is made from. Each is a function, in a file of its own, that says whether it could
 * check and then claims the objects that it finds. */
#ifndef IRMEM_CHECK_RULE_H
#define IRMEM_CHECK_RULE_H

#include "check/check.h"

void rule_leak(struct check *check);
void rule_dead_builtin(struct check *check);
void rule_unused_builtin(struct check *check);
void rule_dead_ir(struct check *check);
void rule_symbol_table(struct check *check);
void rule_duplicate_ir(struct check *check);
void rule_retained_ir(struct check *check);
void rule_sparse_slab(struct check *check);

static inline struct finding *
rule_finding(const struct check *check)
{
   return &check->findings->rules[check->rule];
}

/* Lists the objects under each suspicion, which spares each rule a pass over the heap. */
void rule_list_suspects(struct check *check);

/* The one at an index, or NULL after the last. */
struct object *rule_suspect(const struct check *check, enum suspicion suspicion, size_t index);

/* For a rule that judges IR: sets `checked` and `gap` from the state of the owners. */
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

/* Counts one finding, with the bytes of the object, its name and its tree. Does nothing if the
 * object is claimed already. */
void rule_claim(struct check *check, struct object *object, unsigned spare);

/* Counts one finding, with the bytes of a container that are in no object. */
void rule_claim_slack(struct check *check, struct object *container);

#endif
