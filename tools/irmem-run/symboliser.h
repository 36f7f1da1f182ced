/* A process that adds names to the profiles. It reads debug information while the command runs, so
 * that little is left to do once that has ended. In a process of its own, it can lose nothing by
 * running out of memory, or by crashing on a library that is being overwritten.
 */
#ifndef IRMEM_RUN_SYMBOLISER_H
#define IRMEM_RUN_SYMBOLISER_H

#include "profiles.h"

struct symboliser {
   pid_t pid;   /* not above 0 if there is none */
   int channel; /* a socket to it */
};

struct symboliser symboliser_start(const struct profiles *profiles, int64_t launch);

/* Has it add names to these profiles, and waits for its end. If it has died, or there is none, a
 * new one is tried. It is ended early if `user`, a socket or -1, is closed at its other end. */
void symboliser_finish(struct symboliser symboliser, const struct profiles *profiles,
                       struct profile_list list, int user);

#endif
