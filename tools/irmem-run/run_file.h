/* Makes the file in memory that the run's processes record into, and hands it out to them. It has
 * no name in any folder, so nothing is left behind. shared/ledger/run_file.h has its layout. */
#ifndef IRMEM_RUN_RUN_FILE_H
#define IRMEM_RUN_RUN_FILE_H

#include "shared/ledger/run_file.h"

#include <sys/types.h>

struct run_file {
   int file;   /* -1 if it could not be made: each process then writes its own profile */
   int socket; /* or -1 */
   unsigned long long words[RUN_FILE_WORDS];
};

struct run_file run_file_create(const char *pattern);

/* Tells the recorder of it, through the environment. `holder` has it open, and is known to /proc by
 * that id. */
void run_file_announce(const struct run_file *run, pid_t holder);

/* A description of the file that shares no locks with any other, or -1. */
int run_file_reopen(const struct run_file *run);

/* Answers a request that is waiting on the socket. */
void run_file_serve(const struct run_file *run);

#endif
