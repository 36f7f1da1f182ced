/* The ledger of a running process. Reading it sends the process nothing, and does not stop it. */
#ifndef IRMEM_LIVE_TARGET_H
#define IRMEM_LIVE_TARGET_H

#include <stdint.h>
#include <sys/types.h>

struct target {
   pid_t pid;
   int64_t run; /* changes when the process calls exec */
   int file;
   uint64_t position;
};

/* A talloc context, or NULL with the cause in `*error`. For irmem-run's id, it is the process of
 * that run whose heap has been the largest. */
struct target *target_find(void *ctx, pid_t pid, const char **error);

/* These give NULL, or why it could not be done. */

/* Adds the heap as it is now to the process's profile. `*path` is then that profile's. */
const char *target_mark(struct target *target, const char *label, const char **path);

/* Writes a profile that has the heap as it is now, and nothing else. */
const char *target_write_profile(struct target *target, const char *path);

#endif
