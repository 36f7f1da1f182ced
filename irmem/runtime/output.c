#include "runtime/output.h"

#include "runtime/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The header is a profile's first line, and is kept shorter than this. */
enum {
   HEADER_LIMIT = 1 << 16,
   MOST_EXECS = 1000
};

int
output_write(int file, const void *bytes, size_t size)
{
   sigset_t raised, saved, pending;
   int error = 0;

   sigemptyset(&raised);
   sigaddset(&raised, SIGPIPE);
   sigaddset(&raised, SIGXFSZ);
   pthread_sigmask(SIG_BLOCK, &raised, &saved);
   sigpending(&pending);

   for (size_t done = 0; done < size && !error;) {
      long count = syscall(SYS_write, file, (const char *)bytes + done, size - done);
      if (count > 0)
         done += count;
      else if (!count || errno != EINTR)
         error = count ? errno : ENOSPC;
   }

   int signal = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
   if (signal && !sigismember(&pending, signal)) {
      sigemptyset(&raised);
      sigaddset(&raised, signal);
      syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, _NSIG / 8);
   }
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   return error;
}

/* By system calls, which the program cannot have wrapped and which are no cancellation points. */
static int
open_file(const char *path, int flags)
{
   return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

static int
write_file(const char *path, int flags, const void *bytes, size_t size)
{
   int file = open_file(path, O_WRONLY | flags);
   if (file < 0)
      return errno;
   int error = output_write(file, bytes, size);
   syscall(SYS_close, file);
   return error;
}

/* At an offset and without waiting, so that nothing is taken from a pipe. */
size_t
output_read_start(const char *path, char *text, size_t room)
{
   int file = open_file(path, O_RDONLY | O_NONBLOCK);
   long length = file < 0 ? 0 : syscall(SYS_pread64, file, text, room - 1, 0L);
   if (file >= 0)
      syscall(SYS_close, file);

   length = length > 0 ? length : 0;
   text[length] = '\0';
   return length;
}

/* Returns whether the name has the process's id in it. */
static bool
expand(char *path, const char *pattern)
{
   bool has_pid = false;
   size_t length = 0;

   for (; *pattern && length < PATH_MAX - 48; pattern++) {
      if (!strncmp(pattern, "%p", 2)) {
         length += sprintf(path + length, "%d", (int)getpid());
         has_pid = true;
         pattern++;
      } else {
         path[length++] = *pattern;
         pattern += !strncmp(pattern, "%%", 2);
      }
   }
   path[length] = '\0';
   return has_pid;
}

int64_t
output_process_start(void)
{
   enum {
      FIELDS_FROM_NAME = 20
   };
   char status[1024];
   output_read_start("/proc/self/stat", status, sizeof(status));

   const char *field = strrchr(status, ')');
   for (int i = 0; field && i < FIELDS_FROM_NAME; i++)
      field = strchr(field + 1, ' ');
   return field ? strtoll(field, NULL, 10) : 0;
}

/* Whether this same process wrote more than a header there, before it called exec. */
static bool
is_from_earlier_image(const char *path)
{
   static char start[HEADER_LIMIT + 1];
   char process[64];

   output_read_start(path, start, sizeof(start));
   char *header_end = strchr(start, '\n');
   if (!header_end || !header_end[1])
      return false;
   *header_end = '\0';
   sprintf(process, ",\"pid\":%d,\"started\":%" PRId64 ",", (int)getpid(), output_process_start());
   return strstr(start, process);
}

void
output_make_empty(struct output *output)
{
   output->error = write_file(output->path, O_CREAT | O_TRUNC, NULL, 0);
}

void
output_create(struct output *output)
{
   bool has_pid = expand(output->path, settings.pattern);
   char *end = strchr(output->path, '\0');

   if (!has_pid && getpid() != settings.owner) {
      end += sprintf(end, ".%d", (int)getpid());
      has_pid = true;
   }
   for (int image = 1; image < MOST_EXECS && is_from_earlier_image(output->path); image++) {
      if (!has_pid)
         end += sprintf(end, ".%d", (int)getpid());
      has_pid = true;
      sprintf(end, ".%d", image);
   }

   output_make_empty(output);
   if (!output->error && settings.list) {
      static char line[PATH_MAX + 1];
      write_file(settings.list, O_CREAT | O_APPEND, line, sprintf(line, "%s\n", output->path));
   }
}

void
output_append(struct output *output, const void *bytes, size_t size)
{
   if (!output->error)
      output->error = write_file(output->path, O_APPEND, bytes, size);
}
