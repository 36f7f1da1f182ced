/* The writers behind --format. The caller looks for errors in the stream. */
#ifndef IRMEM_REPORT_FORMATS_H
#define IRMEM_REPORT_FORMATS_H

#include <stdio.h>

#include "report/report.h"

void text_write(const struct report *report, FILE *file);
void json_write(const struct report *report, FILE *file);

/* Every snapshot, unless the options name one. Types are the first level, unless --by is given. */
void massif_write(const struct report *report, FILE *file);

/* For flamegraph.pl and speedscope. With a base, each line has the bytes before and after. */
void folded_write(const struct report *report, FILE *file);

/* Before and After rows. The report must have a base. */
void commit_write(const struct report *report, FILE *file);

#endif
