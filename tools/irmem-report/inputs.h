/* Reads the files that the command line names. Each function exits on bad input. */
#ifndef IRMEM_REPORT_INPUTS_H
#define IRMEM_REPORT_INPUTS_H

#include <jansson.h>

#include "arguments.h"

/* Sets arguments->report.suppressions. */
void read_suppressions(struct arguments *arguments);

/* The report on the sum of the files, with names found and inferred, and with its base. */
struct report *read_report(struct arguments *arguments);

/* A budget that suits the profile. */
json_t *read_budget(struct arguments *arguments, const struct profile *profile);

#endif
