/* Loads many files in order, while other threads already parse the next few. */
#ifndef IRMEM_READER_LOAD_QUEUE_H
#define IRMEM_READER_LOAD_QUEUE_H

#include "reader/model/profile.h"

/* A talloc context. The paths must outlive it. */
struct load_queue *load_queue_create(const void *context, const char *const *paths, uint32_t count);

/* What load_file() gives for the next path. Call it at most once for each. */
struct profile *load_queue_next(struct load_queue *queue, const void *context, char **error);

#endif
