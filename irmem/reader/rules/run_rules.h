/* The rules that the reporter judges, from figures of the whole run. Each gives a finding as the
 * recorder would have written it, whose parts are talloc children of `context`. */
#ifndef IRMEM_READER_RULES_RUN_RULES_H
#define IRMEM_READER_RULES_RUN_RULES_H

#include "reader/model/blame.h"

/* The names of churn's groups. */
#define CHURN_BY_GROWING "grown in small steps"
#define CHURN_BY_FREEING "freed at once"

struct finding churn_judge(const void *context, const struct blame *blame);

/* Whether the run as a whole has more of those two habits, be they findings or not. */
bool churn_has_grown(const struct profile *before, const struct profile *after);

/* It has a group for each compile, and the bytes of the largest, since they peak at different
 * times. */
struct finding blow_up_judge(const void *context, const struct profile *profile);

/* Where the usual compile of some kind is itself large: its peak as `bytes`, a compile like it, and
 * who holds most of that one. Otherwise there is no `compile`. */
struct finding_group blow_up_find_usual(const struct profile *profile);

/* It has the groups of one compile of each kind, and as its bytes the most that a peak would fall.
 */
struct finding abandoned_judge(const void *context, const struct profile *profile);

#endif
