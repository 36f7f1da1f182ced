/* --budget and --write-budget. docs/ci.md describes the file. */
#ifndef IRMEM_REPORT_BUDGET_H
#define IRMEM_REPORT_BUDGET_H

#include <jansson.h>

#include "report/check.h"

/* NULL if the document is a budget for profiles like this one, or else the cause. */
char *budget_validate(const void *context, json_t *budget, const struct profile *profile);

/* The budget must be valid. */
void budget_check(struct judgement *judgement, const struct report *report, json_t *budget);

/* A budget that the report just meets, as a new reference. NULL, with the reason added to the
 * judgement, for a profile that could not pass one. */
json_t *budget_from_report(struct judgement *judgement, const struct report *report);

#endif
