#include "child.h"

#include "progress.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "signals.h"
#include "status.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Returns only on failure, with the status to exit with. */
static int
become_command(const char *path, char **argv, struct profiles *profiles,
               const struct signals *signals)
{
   /* SIGKILL cannot be caught and passed on. */
   prctl(PR_SET_PDEATHSIG, SIGKILL);
   if (!profiles_claim(profiles))
      return STATUS_FAILED;
   const char *is_cache_off = getenv("MESA_SHADER_CACHE_DISABLE");
   if (is_cache_off && !strcmp(is_cache_off, "true"))
      warnx("Mesa's shader cache is off, so that every shader is compiled");

   signals_restore(signals);
   execvp(path, argv);
   if (errno == ENOENT)
      warnx("cannot run %s: its interpreter is missing", argv[0]);
   else
      warn("cannot run %s", argv[0]);
   return STATUS_CANNOT_RUN;
}

static int
await_end(const struct command *command, const struct signals *signals, struct profiles *profiles)
{
   const struct timespec second = {.tv_sec = 1};
   const bool on_terminal = isatty(STDERR_FILENO);
   const time_t start = time(NULL);
   int status;

   while (waitpid(command->pid, &status, WNOHANG) == 0) {
      if (!signals_pass_on_next(signals, command->pid, on_terminal ? &second : NULL) && on_terminal)
         progress_show("[irmem: %.0f s, %.1f MB written]", difftime(time(NULL), start),
                       (double)profiles_size(profiles, command->launch) / 1e6);
   }
   progress_clear();
   return status;
}

struct command
child_run(const char *path, char **argv, struct profiles *profiles, const struct keeper *keeper)
{
   const struct signals signals = signals_start(keeper->channel);
   struct command command = {.status = W_EXITCODE(STATUS_FAILED, 0)};

   /* The child sends its launch id. A successful exec then closes the pipe, and a failure writes
    * one byte more. */
   int ends[2];
   const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
   if (child < 0) {
      warn("cannot start %s", argv[0]);
      return command;
   }
   if (child == 0) {
      char text[24];
      command.launch = profile_file_identify_self().launch;
      snprintf(text, sizeof(text), "%lld", (long long)command.launch);
      setenv("IR_MEM_OUT_OWNER", text, 1);
      system_write(ends[1], &command.launch, sizeof(command.launch));
      const int status = become_command(path, argv, profiles, &signals);
      system_write(ends[1], "", 1);
      _exit(status);
   }

   close(ends[1]);
   command.pid = child;
   const bool has_begun =
      read(ends[0], &command.launch, sizeof(command.launch)) > 0 && !read(ends[0], &(char){0}, 1);
   close(ends[0]);
   if (has_begun)
      keeper_tell(keeper, &command);
   command.status = await_end(&command, &signals, profiles);
   command.has_ended = true;
   if (!has_begun) {
      profiles_release(profiles, child);
      command.pid = 0;
   }
   signals_finish(&signals);
   return command;
}

void
child_exit_alike(int status)
{
   if (WIFEXITED(status))
      exit(WEXITSTATUS(status));

   /* A core of ours would overwrite the command's. */
   prctl(PR_SET_DUMPABLE, 0);
   sigset_t fatal;
   sigemptyset(&fatal);
   sigaddset(&fatal, WTERMSIG(status));
   signal(WTERMSIG(status), SIG_DFL);
   sigprocmask(SIG_UNBLOCK, &fatal, NULL);
   raise(WTERMSIG(status));
   exit(128 + WTERMSIG(status));
}
