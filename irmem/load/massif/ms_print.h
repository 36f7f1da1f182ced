/* The reader of ms_print's report, whole or in part, also when it was pasted into a mail. */
#ifndef IRMEM_LOAD_MASSIF_MS_PRINT_H
#define IRMEM_LOAD_MASSIF_MS_PRINT_H

#include "load/input.h"
#include "model/profile.h"

/* Whether `line` can be the first of a report or of an excerpt. It may be tidied in place. */
bool ms_print_recognises(char *line);

/* NULL on failure, with the error in `input`. */
struct profile *ms_print_read(const void *context, struct input *input);

#endif
