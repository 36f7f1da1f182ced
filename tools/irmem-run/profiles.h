/* The files that hold the profiles of one run. They are found by their names, and told from those
 * of other runs by the launch id in their headers. */
#ifndef IRMEM_RUN_PROFILES_H
#define IRMEM_RUN_PROFILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct profiles {
   const char *pattern; /* absolute, with %p and %% */
   const char *folder;  /* the working folder, with a slash at its end */
   bool debuginfod;
   const char **adopted; /* see profiles_adopt() */
   size_t adopted_count;
};

/* Largest first. */
struct profile_list {
   const char **paths;
   off_t *sizes;
   size_t count;
};

/* Tells the recorder the pattern through the environment, and checks that its file may be replaced.
 * Exits with a message on failure. */
struct profiles *profiles_prepare(void *ctx, const char *pattern, bool debuginfod);

/* Called in the child: the same check for a name with %p. False, after a message, on failure. */
bool profiles_claim(struct profiles *profiles);

/* Once the command has begun, removes what an earlier run with the same name has left, so that
 * FILE* is this run alone. */
void profiles_remove_stale(const struct profiles *profiles, int64_t launch);

/* Removes the child's file if it is still empty. */
void profiles_release(struct profiles *profiles, pid_t child);

/* Adds the profile of a process that has set an IR_MEM_OUT of its own to those that are listed. */
void profiles_adopt(struct profiles *profiles, const char *path);

struct profile_list profiles_list(void *ctx, const struct profiles *profiles, int64_t launch);

/* The bytes written so far. */
off_t profiles_size(const struct profiles *profiles, int64_t launch);

#endif
