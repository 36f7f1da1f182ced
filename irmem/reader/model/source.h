/* --source: the source of one unit. */
#ifndef IRMEM_READER_MODEL_SOURCE_H
#define IRMEM_READER_MODEL_SOURCE_H

#include <stdio.h>

#include "reader/model/profile.h"

/* Writes the source of the unit with the given name or source hash. Gives NULL, or why not. */
char *source_write(const struct profile *profile, const char *which, FILE *file);

#endif
