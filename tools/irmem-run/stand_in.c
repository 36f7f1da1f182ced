/* Preloaded into a 32-bit process where irmem has no libraries for it, and tells irmem-run that the
 * process went unprofiled. It uses no libc, so that any compiler for x86-64 can build it. */
#include "unprofiled.h"

enum {
   SYS_WRITE = 4,
   SYS_OPEN = 5,
   SYS_CLOSE = 6,
   SYS_READLINK = 85,
   WRITE_LARGE_FILE = 0100001,
};

static long
call(long number, long first, long second, long third)
{
   __asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(third) : "memory");
   return number;
}

/* What follows the prefix, or nothing if the text does not start with it. */
static const char *
after(const char *text, const char *prefix)
{
   while (*prefix && *prefix == *text)
      prefix++, text++;
   return *prefix ? 0 : text;
}

__attribute__((constructor)) static void
tell_launcher(int count, char **arguments, char **environment)
{
   static char name[UNPROFILED_NAME_LIMIT], path[64];

   for (unsigned i = 0; count && arguments[0][i] && i < sizeof(name) - 1; i++)
      name[i] = arguments[0][i];
   for (; *environment; environment++) {
      const char *value = after(*environment, "IR_MEM_LEDGERS=");
      for (unsigned i = 0; value && value[i] > ' ' && i < sizeof(path) - 1; i++)
         path[i] = value[i];
   }

   /* In another namespace the path can lead anywhere. */
   static char link[64];
   call(SYS_READLINK, (long)path, (long)link, sizeof(link) - 1);
   const long file =
      after(link, "/memfd:irmem-run-") ? call(SYS_OPEN, (long)path, WRITE_LARGE_FILE, 0) : -1;
   if (file >= 0) {
      call(SYS_WRITE, file, (long)name, sizeof(name));
      call(SYS_CLOSE, file, 0, 0);
   }
}
