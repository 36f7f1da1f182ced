#include "signals.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct timespec at_once;

/* Those of job control stop irmem-run along with the command, as a shell expects. */
static sigset_t
awaited_signals(void)
{
   sigset_t set;

   sigfillset(&set);
   sigdelset(&set, SIGTSTP);
   sigdelset(&set, SIGTTIN);
   sigdelset(&set, SIGTTOU);
   return set;
}

/* Is sent a signal's number, and answers whether it has had that signal too. */
static _Noreturn void
witness(int channel)
{
   /* A command that signals every irmem-run by name must not look like a signal to the group. */
   prctl(PR_SET_NAME, "irmem-witness");
   memset(program_invocation_name, 0, strlen(program_invocation_name));
   /* Nor may the witness be stopped while irmem-run goes on. */
   sigset_t set;
   sigfillset(&set);
   sigprocmask(SIG_BLOCK, &set, NULL);

   for (int number; read(channel, &number, sizeof(number)) == sizeof(number);) {
      sigemptyset(&set);
      sigaddset(&set, number);
      const bool has_had_it = sigtimedwait(&set, NULL, &at_once) == number;
      send(channel, &has_had_it, sizeof(has_had_it), 0);
   }
   _exit(0);
}

struct signals
signals_start(int private_file)
{
   const sigset_t awaited = awaited_signals();
   struct signals signals = {.witness = -1, .channel = -1};
   int ends[2];

   sigprocmask(SIG_BLOCK, &awaited, &signals.mask);
   sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.on_child);
   if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      return signals;

   signals.witness = fork();
   close(ends[signals.witness == 0]);
   if (signals.witness == 0) {
      close(private_file);
      witness(ends[0]);
   }
   signals.channel = ends[1];
   return signals;
}

void
signals_restore(const struct signals *signals)
{
   sigaction(SIGCHLD, &signals->on_child, NULL);
   sigprocmask(SIG_SETMASK, &signals->mask, NULL);
}

/* The kernel signals the newest member of a group first, so the witness has it by now. */
static bool
was_sent_to_group(const struct signals *signals, int number)
{
   bool answer = false;
   siginfo_t stop = {0};

   /* SIGSTOP to the group, and then SIGCONT to irmem-run alone, leave the witness stopped. */
   if (signals->witness > 0 && !waitid(P_PID, signals->witness, &stop, WSTOPPED | WNOHANG) &&
       stop.si_pid)
      kill(signals->witness, SIGCONT);
   return send(signals->channel, &number, sizeof(number), MSG_NOSIGNAL) > 0 &&
          read(signals->channel, &answer, sizeof(answer)) > 0 && answer && !stop.si_pid;
}

bool
signals_pass_on_next(const struct signals *signals, pid_t command, const struct timespec *timeout)
{
   const sigset_t awaited = awaited_signals();
   siginfo_t signal;

   if (sigtimedwait(&awaited, &signal, timeout) < 0)
      return false;
   if (signal.si_signo == SIGCHLD)
      return true;

   /* The command's own signals are not for it, and nor are those of irmem-run's failed writes. */
   const bool has_arrived =
      was_sent_to_group(signals, signal.si_signo) && getpgid(command) == getpgrp();
   if (has_arrived || signal.si_pid == command || signal.si_pid == getpid())
      return true;
   if (signal.si_code == SI_QUEUE)
      sigqueue(command, signal.si_signo, signal.si_value);
   else
      kill(command, signal.si_signo);
   return true;
}

void
signals_finish(const struct signals *signals)
{
   const sigset_t awaited = awaited_signals();

   close(signals->channel);
   if (signals->witness > 0) {
      kill(signals->witness, SIGKILL);
      waitpid(signals->witness, NULL, 0);
   }
   /* A signal that came as the command ended was meant for it, and must not stop the symbols. */
   while (sigtimedwait(&awaited, NULL, &at_once) > 0)
      continue;
   /* Neither a closed standard error nor a full disk may change the exit status. */
   signal(SIGPIPE, SIG_IGN);
   signal(SIGXFSZ, SIG_IGN);
   sigprocmask(SIG_SETMASK, &signals->mask, NULL);
}
