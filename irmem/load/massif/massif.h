/* The reader of massif.out files, also as Valgrind's xtree and heaptrack write them. */
#ifndef IRMEM_LOAD_MASSIF_MASSIF_H
#define IRMEM_LOAD_MASSIF_MASSIF_H

#include "load/input.h"
#include "model/profile.h"

/* Whether such a file can begin with `line`. */
bool massif_recognises(const char *line);

/* NULL on failure, with the error in `input`. */
struct profile *massif_read(const void *context, struct input *input);

#endif
