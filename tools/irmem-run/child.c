#include "child.h"

#include "progress.h"
#include "status.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* What our caller set up, and the command inherits. */
struct signal_state {
   sigset_t mask;
   struct sigaction on_child;
};

static sigset_t
awaited_signals(void)
{
   static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,
                                 SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
   sigset_t set;
   sigemptyset(&set);
   for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
      sigaddset(&set, numbers[i]);
   return set;
}

/* Returns only on failure, with the status to exit with. */
static int
become_command(const char *path, char **argv, struct profiles *profiles,
               const struct signal_state *inherited)
{
   /* SIGKILL cannot be caught and passed on. */
   prctl(PR_SET_PDEATHSIG, SIGKILL);
   if (!profiles_claim(profiles))
      return STATUS_FAILED;
   const char *is_cache_off = getenv("MESA_SHADER_CACHE_DISABLE");
   if (is_cache_off && !strcmp(is_cache_off, "true"))
      warnx("Mesa's shader cache is off, so that every shader is compiled");

   sigaction(SIGCHLD, &inherited->on_child, NULL);
   sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
   execvp(path, argv);
   if (errno == ENOENT)
      warnx("cannot run %s: its interpreter is missing", argv[0]);
   else
      warn("cannot run %s", argv[0]);
   return STATUS_CANNOT_RUN;
}

/* The terminal sends Ctrl-C to the command too, and the command's own signals are not for it. A
 * hang-up, though, goes to the session's leader alone.
 */
static bool
should_pass_on(const siginfo_t *signal, pid_t child)
{
   if (signal->si_signo == SIGCHLD)
      return false;
   if (signal->si_code == SI_KERNEL)
      return signal->si_signo != SIGINT && signal->si_signo != SIGQUIT;
   return signal->si_pid != child;
}

static int
await_end(pid_t child, const sigset_t *awaited, struct profiles *profiles)
{
   const struct timespec second = {.tv_sec = 1};
   const bool on_terminal = isatty(STDERR_FILENO);
   const time_t start = time(NULL);
   int status;
   while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t signal;
      if (sigtimedwait(awaited, &signal, on_terminal ? &second : NULL) < 0) {
         progress_show("[irmem: %.0f s, %.1f MB written]", difftime(time(NULL), start),
                       (double)profiles_size(profiles) / 1e6);
      } else if (should_pass_on(&signal, child)) {
         kill(child, signal.si_signo);
      }
   }
   progress_clear();

   /* A signal that came as the command ended was meant for it, and must not stop the symbols. */
   while (sigtimedwait(awaited, NULL, &(struct timespec){0}) > 0)
      continue;
   return status;
}

struct command_end
child_run(const char *path, char **argv, struct profiles *profiles, struct symboliser symboliser)
{
   const sigset_t awaited = awaited_signals();
   struct signal_state inherited;
   sigprocmask(SIG_BLOCK, &awaited, &inherited.mask);
   sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

   /* A successful exec closes this pipe; a failure writes to it. */
   int failure[2];
   const pid_t child = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
   if (child < 0) {
      warn("cannot start %s", argv[0]);
      return (struct command_end){.status = W_EXITCODE(STATUS_FAILED, 0)};
   }
   if (child == 0) {
      symboliser_tell_command(symboliser);
      const int status = become_command(path, argv, profiles, &inherited);
      _exit(write(failure[1], "", 1) == 1 ? status : STATUS_FAILED);
   }

   /* Neither a closed standard error nor a full profile may change our exit status. */
   signal(SIGPIPE, SIG_IGN);
   signal(SIGXFSZ, SIG_IGN);
   close(failure[1]);
   struct command_end result = {.status = await_end(child, &awaited, profiles)};
   result.pid = read(failure[0], &(char){0}, 1) == 0 ? child : 0;
   close(failure[0]);
   profiles_release(profiles, child);
   sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
   return result;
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
