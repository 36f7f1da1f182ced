/* --budget and --write-budget. docs/ci.md describes the file. */
#ifndef IRMEM_READER_VERDICT_BUDGET_H
#define IRMEM_READER_VERDICT_BUDGET_H

#include <jansson.h>

#include "reader/verdict/check.h"

/* NULL if the document is a budget for profiles like this one, or else the cause. */
char *budget_validate(const void *context, json_t *budget, const struct profile *profile);

/* The budget must be valid. */
void budget_check(struct check_result *judgement, const struct report *report, json_t *budget);

/* False, with the reason added, unless the run is complete and compiled something. */
bool budget_need_real_run(struct check_result *judgement, const struct profile *profile);

/* The figures that a limit on the type applies to. */
struct type_sum budget_type_sum(const struct report *report, const char *name);

/* A budget that the report just meets, as a new reference. It is in budget_write.c. NULL, with the
 * reason added to the judgement, for a profile that could not pass one. */
json_t *budget_from_report(struct check_result *judgement, const struct report *report);

#endif
