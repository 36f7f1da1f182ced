/* Turns what the run's processes put into their slots into profiles on disk, and completes those of
 * processes that were killed. shared/ledger/run_file.h has the layout. */
#ifndef IRMEM_RUN_LEDGERS_H
#define IRMEM_RUN_LEDGERS_H

#include "profiles.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The command itself. Its `pid` is 0 if it never began. */
struct command {
   pid_t pid;
   int64_t launch; /* as in the headers of the run's profiles */
   bool has_ended;
   int status; /* as from wait */
};

/* Brings the profiles up to date, and frees the slots that are done with. Returns whether some
 * process may still add to one. */
bool ledgers_collect(int run_file, struct profiles *profiles, const struct command *command);

#endif
