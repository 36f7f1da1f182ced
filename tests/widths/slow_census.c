/* Preloaded, this makes a census take two seconds once Wine has begun to exit. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <irmem/irmem.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_exiting;
static void *volatile kept;

static void
trace(const void *object, irmem_walk *walk)
{
   static const char line[] = "the census is slow\n";

   (void)object, (void)walk;
   if (is_exiting && write(STDERR_FILENO, line, sizeof(line) - 1) > 0)
      sleep(2);
   is_exiting = false;
}

void
exit(int status)
{
   static const irmem_type type = {sizeof(type), "slow", IRMEM_IR_ROOT, trace};
   __typeof__(irmem_tag) *tag = dlsym(RTLD_DEFAULT, "irmem_tag");
   void (*next_exit)(int) = dlsym(RTLD_NEXT, "exit");

   is_exiting = tag && dlopen("libvulkan.so.1", RTLD_LAZY | RTLD_NOLOAD);
   if (is_exiting)
      tag(kept = malloc(16), &type);
   next_exit(status);
   abort();
}
