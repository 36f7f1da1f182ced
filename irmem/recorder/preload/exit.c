/* _exit is a normal end, and is how a shell and most forked children end. */
#include "recorder/hooks/attach.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static void (*next_exit)(int status);

/* A look-up is not safe in a signal handler or after vfork, where _exit is. */
__attribute__((constructor)) static void
find_next_exit(void)
{
   next_exit = dlsym(RTLD_NEXT, "_exit");
}

void
_exit(int status)
{
   irmem_attach_exit();
   if (!next_exit)
      find_next_exit();
   next_exit(status);
   __builtin_unreachable();
}

void _Exit(int status) __attribute__((alias("_exit")));
