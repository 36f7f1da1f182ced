/* A process that reads debug information while the command runs, so that little is left to do once
 * it has ended. In a process of its own, that can neither hold up a signal for the command nor, by
 * crashing on a library that is being overwritten, take the command along.
 */
#ifndef IRMEM_RUN_SYMBOLISER_H
#define IRMEM_RUN_SYMBOLISER_H

#include "profiles.h"

struct symboliser {
   pid_t pid; /* not above 0 if it could not be started */
   int go_ahead;
};

struct symboliser symboliser_start(struct profiles *profiles);

/* Has it run profiles_finish(), or does that here if it cannot. */
void symboliser_finish(struct symboliser symboliser, struct profiles *profiles);

#endif
