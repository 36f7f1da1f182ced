#include "recorder/assert/failure.h"

#include "recorder/stacks/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
   REPORT_LINES = 40
};

struct failure *
failure_begin(void)
{
   static _Thread_local struct failure *failure __attribute__((tls_model("initial-exec")));

   if (!failure)
      failure = memory_alloc(sizeof(*failure));
   return failure ? memset(failure, 0, sizeof(*failure)) : NULL;
}

void
failure_print(struct failure *failure, const char *format, ...)
{
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(failure->text + failure->length, sizeof(failure->text) - failure->length, format,
             arguments);
   va_end(arguments);
   failure->length += strlen(failure->text + failure->length);
}

void
failure_save(struct failure *failure, const struct profile_snapshot *snapshot)
{
   static unsigned saved;
   struct output *output = &failure->profile.output;

   sprintf(output->path, "irmem.out.%d.assert%u", (int)getpid(), ++saved);
   output_open(output, O_WRONLY | O_CREAT | O_TRUNC);
   profile_write_header(&failure->profile);
   profile_write_snapshot(&failure->profile, snapshot);
   profile_write_end(&failure->profile, NULL);
}

/* It is installed beside this library, wherever the prefix has been moved to. */
static void
find_reporter(char path[PATH_MAX])
{
   lock_take(&tables_lock);
   uint32_t self = modules_find((uintptr_t)find_reporter);
   const char *library = self ? modules_get(self)->path : "";
   lock_release(&tables_lock);

   const char *name = strrchr(library, '/');
   snprintf(path, PATH_MAX, "%.*s/%s/irmem-report", name ? (int)(name - library) : 0, library,
            IRMEM_BIN_FROM_LIB);
}

/* Returns an errno. The reporter gets no environment, so that it is not itself profiled. */
static int
start_reporter(const char *reporter, const char *profile, int output, pid_t *pid)
{
   const char *arguments[] = {reporter,        "--format=tree", "--by=type,site",
                              "--threshold=5", profile,         NULL};
   posix_spawn_file_actions_t actions;

   posix_spawn_file_actions_init(&actions);
   posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
   int error = posix_spawn(pid, reporter, &actions, NULL, (char **)arguments, (char *[]){NULL});
   posix_spawn_file_actions_destroy(&actions);
   return error;
}

/* Keeps the first lines, and reads the others so that the reporter can finish. */
static void
copy_tree(struct failure *failure, int input)
{
   char report[8 << 10], ignored[512];
   size_t length = 0;
   ssize_t count;

   while ((count = TEMP_FAILURE_RETRY(read(input, report + length, sizeof(report) - 1 - length))) >
          0)
      length += count;
   while (TEMP_FAILURE_RETRY(read(input, ignored, sizeof(ignored))) > 0)
      continue;
   report[length] = '\0';

   const char *end = report;
   for (int i = 0; i < REPORT_LINES && strchr(end, '\n'); i++)
      end = strchr(end, '\n') + 1;
   failure_print(failure, "\n%.*s", (int)(end - report), report);
}

void
failure_add_sites(struct failure *failure)
{
   const struct output *output = &failure->profile.output;
   char reporter[PATH_MAX];
   int ends[2];
   pid_t pid;

   if (output->error)
      failure_print(failure, "Its profile could not be saved as %s: %s\n", output->path,
                    strerror(output->error));
   if (output->error || !output->path[0] || pipe2(ends, O_CLOEXEC))
      return;

   find_reporter(reporter);
   int error = start_reporter(reporter, output->path, ends[1], &pid);
   close(ends[1]);
   if (error) {
      failure_print(failure, "Its sites are not named, as %s could not be run: %s\n", reporter,
                    strerror(error));
   } else {
      copy_tree(failure, ends[0]);
      TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
   }
   close(ends[0]);
   failure_print(failure, "\nFor more, run: irmem-report %s\n", output->path);
}
