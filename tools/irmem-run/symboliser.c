#include "symboliser.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
   FIRST_PAUSE_MS = 100,
   LONGEST_PAUSE_MS = 2000
};

static _Noreturn void
work(struct profiles *profiles, int go_ahead)
{
   /* What the terminal sends is for the command, and for irmem-run, whose end is this one's. */
   sigset_t all;
   sigfillset(&all);
   sigprocmask(SIG_BLOCK, &all, NULL);
   prctl(PR_SET_PDEATHSIG, SIGKILL);

   for (int pause = FIRST_PAUSE_MS; poll(&(struct pollfd){go_ahead, POLLIN, 0}, 1, pause) == 0;
        pause += pause < LONGEST_PAUSE_MS ? pause / 8 : 0)
      profiles_read_ahead(profiles);
   if (read(go_ahead, &(char){0}, 1) == 1)
      profiles_finish(profiles);
   _exit(0);
}

struct symboliser
symboliser_start(struct profiles *profiles)
{
   int ends[2];
   if (pipe2(ends, O_CLOEXEC) != 0)
      return (struct symboliser){0};

   const pid_t pid = fork();
   close(ends[pid == 0]);
   if (pid == 0)
      work(profiles, ends[0]);
   return (struct symboliser){pid, ends[1]};
}

void
symboliser_finish(struct symboliser symboliser, struct profiles *profiles)
{
   int status;
   const bool finished = symboliser.pid > 0 && write(symboliser.go_ahead, "", 1) == 1 &&
                         waitpid(symboliser.pid, &status, 0) > 0 && status == 0;
   if (!finished)
      profiles_finish(profiles);
}
