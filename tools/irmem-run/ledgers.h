/* The file in memory where the run's processes keep their ledgers. It outlives them, so the profile
 * of one that was killed can be completed from it. It has no name, and nothing is left behind. */
#ifndef IRMEM_RUN_LEDGERS_H
#define IRMEM_RUN_LEDGERS_H

#include <stdbool.h>
#include <sys/types.h>

/* How the command itself ended. */
struct command_end {
   pid_t pid;
   int status; /* as from wait */
};

/* Makes it, and tells the recorder through the environment. -1 if that cannot be done: each process
 * then keeps its ledger to itself. */
int ledgers_create(void);

/* Completes the profiles of the processes that have ended. While the command's end is not known,
 * its `pid` is the only one to be left alone; afterwards, `is_over` is set. */
void ledgers_collect(int ledgers, struct command_end command, bool is_over);

#endif
