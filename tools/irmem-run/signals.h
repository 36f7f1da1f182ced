/* Passes the signals that are sent to irmem-run on to the command.
 *
 * One that is sent to the process group, as by a terminal or timeout(1), reaches the command by
 * itself. The kernel does not say how a signal was addressed, so a witness is asked: an idle
 * process in the same group, whose id nobody knows.
 */
#ifndef IRMEM_RUN_SIGNALS_H
#define IRMEM_RUN_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

struct signals {
   /* What irmem-run's caller set up, and the command inherits. */
   sigset_t mask;
   struct sigaction on_child;

   pid_t witness; /* -1 if it could not be started */
   int channel;   /* a socket to it */
};

/* Blocks the signals, and starts the witness, which closes `private_file`. */
struct signals signals_start(int private_file);

/* Called in the child, before it becomes the command. */
void signals_restore(const struct signals *signals);

/* Waits for a signal, or for the end of a child. False if none came; `timeout` may be NULL. */
bool signals_pass_on_next(const struct signals *signals, pid_t command,
                          const struct timespec *timeout);

/* Once the command has ended, signals end irmem-run again. */
void signals_finish(const struct signals *signals);

#endif
