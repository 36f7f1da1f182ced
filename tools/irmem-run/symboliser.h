/* A process that completes the profiles. It reads debug information while the command runs, so that
 * little is left to do once that has ended. In a process of its own, this can neither hold up a
 * signal for the command nor, by crashing on a library that is being overwritten, take the command
 * along. It also outlives a SIGKILL that ends irmem-run and the command together.
 */
#ifndef IRMEM_RUN_SYMBOLISER_H
#define IRMEM_RUN_SYMBOLISER_H

#include "ledgers.h"
#include "profiles.h"

struct symboliser {
   pid_t pid; /* not above 0 if it could not be started */
   int news;  /* a pipe to it */
   int ledgers;
};

struct symboliser symboliser_start(struct profiles *profiles);

/* Called in the child, before it becomes the command. */
void symboliser_tell_command(struct symboliser symboliser);

/* Has it finish the profiles, or does that here if it cannot. `command.pid` is 0 if there are none.
 */
void symboliser_finish(struct symboliser symboliser, struct profiles *profiles,
                       struct command_end command);

#endif
