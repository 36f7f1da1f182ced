/* What the table of holders says beyond each one's bytes. Each line is a group, whose `name` says
 * what it counts: see `holdings` in docs/profile-format.md. */
#ifndef IRMEM_RECORDER_RULES_HOLDINGS_H
#define IRMEM_RECORDER_RULES_HOLDINGS_H

#include "recorder/rules/check.h"

void holdings_list(struct rule_finding *holdings, const struct holders *holders);

/* Gives a group the holder of an object, and the path that holds it. */
void holdings_describe(struct group *group, const struct holders *holders,
                       const struct object *object);

#endif
