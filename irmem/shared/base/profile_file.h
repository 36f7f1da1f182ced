/* The name of a profile, and what is in the file of that name already. irmem-run chooses the names
 * for its processes, and a process that runs without it chooses its own, by the same rules.
 * One thread at a time. */
#ifndef IRMEM_SHARED_BASE_PROFILE_FILE_H
#define IRMEM_SHARED_BASE_PROFILE_FILE_H

#include "shared/base/output.h"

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

/* The line that is added to the profile of a program that has been replaced by exec. */
#define PROFILE_EXEC_RECORD "{\"record\":\"end\",\"complete\":true,\"exec\":true}\n"

/* What tells a process from all others, and stays the same after an exec. */
struct process_identity {
   int64_t pid, started, pid_namespace;
   int64_t launch; /* profile_file_launch_of() the first process of its run */
};

enum profile_file_kind {
   PROFILE_FILE_EMPTY,
   PROFILE_FILE_OTHER, /* not a profile */
   PROFILE_FILE_PROFILE,
};

/* What a profile's header says. */
struct profile_file {
   enum profile_file_kind kind;
   bool has_records; /* besides its header */
   bool is_first;    /* it is of the process that started its run */
   int64_t run;      /* the id of its ledger */
   struct process_identity writer;
   char program[NAME_MAX + 1];
};

/* Makes a pattern with %p and %% absolute. False if there is no working folder. */
bool profile_file_absolute_pattern(char absolute[PROFILE_PATTERN_LIMIT], const char *pattern);

/* Returns whether the pattern has %p. It leaves PROFILE_SUFFIX_ROOM to spare. */
bool profile_file_expand(char path[PATH_MAX], const char *pattern, pid_t pid);

/* The calling process, as the first of a run. */
struct process_identity profile_file_identify_self(void);
int64_t profile_file_launch_of(const struct process_identity *process);

/* A process in another namespace of ids cannot be seen, and so does not seem to be running. */
bool profile_file_is_running(const struct process_identity *process);

/* For a regular file that is open for reading, with a profile from `offset` on. */
struct profile_file profile_file_inspect(int file, uint64_t offset);

/* Whether some snapshot in it has seen a compiler's memory. This can read all of the file. */
bool profile_file_has_ir(int file);

/* Returns a negated errno, or 0. */
int profile_file_drop_torn_line(int file);

/* Why an empty file, or the profile of an earlier run, is to be kept after all: NULL, the end of a
 * sentence, or "" if that is not worth a message. */
typedef const char *profile_file_veto(const struct output *output, const struct profile_file *old);

/* Leaves `output` open and empty, or with an error. It takes the first of NAME, NAME.PID,
 * NAME.PID.1 and so on that would replace nothing but the profile of an earlier run. `veto` may be
 * NULL. Returns NULL, or a sentence for the user on why the name is not the usual one. */
const char *profile_file_create(struct output *output, const char *pattern,
                                const struct process_identity *writer, profile_file_veto *veto);

#endif
