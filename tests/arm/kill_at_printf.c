/* Preloaded, it kills the program at the first printf whose format begins with $KILL_AT. A loader
 * prints its counts when it has loaded everything, so the peak is then that of a whole run. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int
printf(const char *format, ...)
{
   const char *last_words = getenv("KILL_AT");
   va_list arguments;

   if (last_words && !strncmp(format, last_words, strlen(last_words)))
      raise(SIGKILL);
   va_start(arguments, format);
   const int length = vprintf(format, arguments);
   va_end(arguments);
   return length;
}
