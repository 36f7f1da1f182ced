/* The name of a profile, and what is in the file of that name already. irmem-run and the recorder
 * both ask before they replace one. */
#ifndef IRMEM_SHARED_BASE_PROFILE_FILE_H
#define IRMEM_SHARED_BASE_PROFILE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
   PROFILE_FORMAT_VERSION = 2
};

/* The bytes of a profile that are locked. */
enum {
   PROFILE_LOCK_RUN,   /* by irmem-run, for as long as the run lasts */
   PROFILE_LOCK_WRITE, /* by whoever is writing records */
};

enum {
   PROFILE_PATTERN_LIMIT = 3 * PATH_MAX,
   PROFILE_SUFFIX_ROOM = 32,
};

/* The line that a program adds to the profile of the one that it has replaced by exec. */
#define PROFILE_EXEC_RECORD "{\"record\":\"end\",\"complete\":true,\"exec\":true}\n"

/* Makes a pattern with %p and %% absolute. False if there is no working folder. */
bool profile_file_absolute_pattern(char absolute[PROFILE_PATTERN_LIMIT], const char *pattern);

/* Returns whether the pattern has %p. It leaves PROFILE_SUFFIX_ROOM to spare. */
bool profile_file_expand(char path[PATH_MAX], const char *pattern, pid_t pid);

enum profile_file_kind {
   PROFILE_FILE_EMPTY,
   PROFILE_FILE_OTHER, /* not a profile */
   PROFILE_FILE_OLD,
   PROFILE_FILE_IN_USE, /* by a process that is still running */
   PROFILE_FILE_OWN,    /* of this process, before it called exec */
};

struct profile_file {
   enum profile_file_kind kind;
   bool has_records; /* besides its header */
   int64_t run;      /* the id of its ledger */
   char program[NAME_MAX + 1];
};

/* For a regular file that is open for reading. One thread at a time. */
struct profile_file profile_file_inspect(int file);

/* Whether some snapshot in it has seen a compiler's memory. This can read all of the file. */
bool profile_file_has_ir(int file);

#endif
