#include "recorder/state/message.h"

#include "recorder/state/settings.h"
#include "recorder/state/state.h"
#include "shared/base/system.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat standard_error;
bool message_is_for_any_process;

void
message_start(void)
{
   system_fstat(STDERR_FILENO, &standard_error);
}

void
message_write(const char *line, size_t length)
{
   if (getpid() != settings.owner && !state_saw_ir && !message_is_for_any_process)
      return;

   struct stat now;
   if (!system_fstat(STDERR_FILENO, &now) && now.st_dev == standard_error.st_dev &&
       now.st_ino == standard_error.st_ino)
      system_write(STDERR_FILENO, line, length);
}

void
message(const char *format, ...)
{
   int saved_errno = errno;
   char line[1024];
   va_list arguments;

   va_start(arguments, format);
   size_t length = vsnprintf(line, sizeof(line), format, arguments);
   va_end(arguments);
   length = length < sizeof(line) ? length : sizeof(line) - 1;
   line[length++] = '\n';
   message_write(line, length);
   errno = saved_errno;
}
