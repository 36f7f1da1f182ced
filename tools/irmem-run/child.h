/* Runs the command as a child, so that to its caller irmem-run behaves as the command would. */
#ifndef IRMEM_RUN_CHILD_H
#define IRMEM_RUN_CHILD_H

#include "profiles.h"

#include <stdbool.h>

struct child_result {
   /* False, after a message, if the command never began. */
   bool started;
   /* As from waitpid. */
   int status;
};

/* Until the command ends, passes signals on to it and shows progress. */
struct child_result child_run(const char *path, char **argv, struct profiles *profiles);

/* Ends this process in the way that the child ended. */
_Noreturn void child_exit_alike(int status);

#endif
