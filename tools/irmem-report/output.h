/* Where irmem-report writes. It replaces only a file that is empty or that it may have written
 * itself, since a profile or a trace can take an hour to record. Each function exits on failure. */
#ifndef IRMEM_REPORT_OUTPUT_H
#define IRMEM_REPORT_OUTPUT_H

#include "arguments.h"

/* Refuses unless the files of -o, --write-budget and --write-suppressions may be replaced. It
 * changes none. */
void output_check(const struct arguments *arguments);

/* Makes `text` the whole content of `path`, or prints it if `path` is NULL. */
void output_write(const char *path, const char *text, size_t size);

#endif
