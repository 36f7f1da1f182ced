/* Runs the command as a child, so that to its caller irmem-run behaves as the command would. */
#ifndef IRMEM_RUN_CHILD_H
#define IRMEM_RUN_CHILD_H

#include "keeper.h"

/* Until the command ends, passes signals on to it and shows progress. The result's `pid` is 0,
 * after a message, if the command never began. */
struct command child_run(const char *path, char **argv, struct profiles *profiles,
                         const struct keeper *keeper);

/* Ends this process in the way that the child ended. */
_Noreturn void child_exit_alike(int status);

#endif
