/* irmem looks at the heap before exit's handlers run, whichever thread calls it. _exit is a normal
 * end too, and is how a shell and most forked children end. */
#include "recorder/hooks/attach.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static void (*next_exit)(int status), (*next_immediate_exit)(int status);

/* A look-up is not safe in a signal handler or after vfork, where _exit is. */
__attribute__((constructor)) static void
find_next_exit(void)
{
   next_exit = dlsym(RTLD_NEXT, "exit");
   next_immediate_exit = dlsym(RTLD_NEXT, "_exit");
}

void
exit(int status)
{
   irmem_attach_before_exit();
   if (!next_exit)
      find_next_exit();
   next_exit(status);
   __builtin_unreachable();
}

void
_exit(int status)
{
   irmem_attach_exit();
   if (!next_immediate_exit)
      find_next_exit();
   next_immediate_exit(status);
   __builtin_unreachable();
}

void _Exit(int status) __attribute__((alias("_exit")));
