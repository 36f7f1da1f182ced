#include "symboliser.h"

#include "reader/model/memory.h"
#include "shared/base/system.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
   FIRST_PAUSE_MS = 100,
   LONGEST_PAUSE_MS = 2000,
   DYING_PAUSE_MS = 10,
   LONGEST_DYING_MS = 60000,
};

static void
finish(struct profiles *profiles, int ledgers, struct command_end command)
{
   ledgers_collect(ledgers, command, true);
   profiles_finish(profiles);
}

/* irmem-run has been killed, and that sends the command a SIGKILL. */
static void
finish_alone(struct profiles *profiles, int ledgers, struct command_end command, int64_t started)
{
   for (int waited = 0;
        waited < LONGEST_DYING_MS && started && system_process_start(command.pid) == started;
        waited += DYING_PAUSE_MS)
      poll(NULL, 0, DYING_PAUSE_MS);
   command.status = W_EXITCODE(0, SIGKILL);
   finish(profiles, ledgers, command);
   talloc_free(profiles);
}

/* The pipe brings the command's id, and then its end, or nothing if it could not be started. */
static _Noreturn void
work(struct profiles *profiles, int ledgers, int news)
{
   /* What is sent to the process group is for the command, and for irmem-run. */
   sigset_t all;
   sigfillset(&all);
   sigprocmask(SIG_BLOCK, &all, NULL);
   setpgid(0, 0);

   struct command_end command = {0};
   if (read(news, &command.pid, sizeof(command.pid)) != sizeof(command.pid))
      _exit(0);
   const int64_t started = system_process_start(command.pid);

   for (int pause = FIRST_PAUSE_MS; poll(&(struct pollfd){news, POLLIN, 0}, 1, pause) == 0;
        pause += pause < LONGEST_PAUSE_MS ? pause / 8 : 0) {
      ledgers_collect(ledgers, command, false);
      profiles_read_ahead(profiles);
   }
   if (read(news, &command, sizeof(command)) != sizeof(command))
      finish_alone(profiles, ledgers, command, started);
   else if (command.pid)
      finish(profiles, ledgers, command);
   _exit(0);
}

struct symboliser
symboliser_start(struct profiles *profiles)
{
   const int ledgers = ledgers_create();
   int ends[2];
   if (pipe2(ends, O_CLOEXEC) != 0)
      return (struct symboliser){0, -1, ledgers};

   const pid_t pid = fork();
   close(ends[pid == 0]);
   if (pid == 0)
      work(profiles, ledgers, ends[0]);
   return (struct symboliser){pid, ends[1], ledgers};
}

void
symboliser_tell_command(struct symboliser symboliser)
{
   const pid_t self = getpid();
   system_write(symboliser.news, &self, sizeof(self));
}

void
symboliser_finish(struct symboliser symboliser, struct profiles *profiles,
                  struct command_end command)
{
   int status;
   const bool finished = symboliser.pid > 0 &&
                         !system_write(symboliser.news, &command, sizeof(command)) &&
                         waitpid(symboliser.pid, &status, 0) > 0 && status == 0;
   if (!finished && command.pid)
      finish(profiles, symboliser.ledgers, command);
}
