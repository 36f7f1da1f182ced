/* Preloaded into a 32-bit process where irmem has no libraries for it, and tells irmem-run that the
 * process went unprofiled. It uses no libc, so that any compiler for x86-64 can build it. */
#include "unprofiled.h"

enum {
   SYS_WRITE = 4,
   SYS_OPEN = 5,
   SYS_CLOSE = 6,
   WRITE_AND_APPEND = 02001,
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
   static char line[256] = UNPROFILED_MARK;
   unsigned length = sizeof(UNPROFILED_MARK) - 1;

   for (const char *c = count ? arguments[0] : ""; *c && *c != '\n' && length < sizeof(line) - 1;
        c++)
      line[length++] = *c;
   line[length++] = '\n';

   for (; *environment; environment++) {
      const char *list = after(*environment, "IR_MEM_LIST=");
      const long file = list ? call(SYS_OPEN, (long)list, WRITE_AND_APPEND, 0) : -1;
      if (file >= 0) {
         call(SYS_WRITE, file, (long)line, (long)length);
         call(SYS_CLOSE, file, 0, 0);
      }
   }
}
