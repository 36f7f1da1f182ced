/* The `compiles` of a budget: limits that depend on neither the threads nor the order of a run. */
#ifndef IRMEM_READER_VERDICT_COMPILE_BUDGET_H
#define IRMEM_READER_VERDICT_COMPILE_BUDGET_H

#include <jansson.h>

#include "reader/model/profile.h"

/* The run's own figures, in the form of that section. It is a new reference. */
json_t *compile_budget_measure(const struct profile *profile);

/* The section that the run and its reruns meet, as a new reference. */
json_t *compile_budget_write(const struct profile *profile);

/* NULL if `section` is well formed, or else the cause. Adds the number of its limits to `*count`.
 */
char *compile_budget_validate(const void *context, json_t *section, size_t *count);

/* Whether a section that was written from a run shows that the profile's compiles are better than
 * that run's. */
bool compile_budget_improved(const json_t *section, const struct profile *profile);

#endif
