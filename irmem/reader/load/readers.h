/* The reader of each kind of file. One that fails gives NULL, and leaves its error in the input. */
#ifndef IRMEM_READER_LOAD_READERS_H
#define IRMEM_READER_LOAD_READERS_H

#include "reader/load/input.h"
#include "reader/model/profile.h"

/* An irmem profile, as docs/profile-format.md describes it. */
struct profile *irmem_profile_read(const void *context, struct input *input);

/* A massif.out, also as Valgrind's xtree and heaptrack write it. */
struct profile *massif_read(const void *context, struct input *input);

/* ms_print's report, whole or in part, also when it was pasted into a mail. */
struct profile *ms_print_read(const void *context, struct input *input);

/* Whether such a file can begin with `line`, which ms_print_recognises() may tidy in place. */
bool massif_recognises(const char *line);
bool ms_print_recognises(char *line);

#endif
