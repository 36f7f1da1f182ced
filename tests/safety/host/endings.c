#include "host.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CASE(end_by)
{
   keep(71);
   request_snapshot();
   puts("ready");

   const char *how = arguments[0];
   if (strcmp(how, "abort") == 0)
      abort();
   if (strcmp(how, "fault") == 0)
      *(volatile char *)(size_t)strlen(how) = 0;
   if (strcmp(how, "_exit") == 0)
      _exit(3);
   if (strcmp(how, "quick_exit") == 0)
      quick_exit(5);
   if (strcmp(how, "exit") == 0)
      exit(4);
   if (strcmp(how, "kill") == 0)
      raise(SIGKILL);
   for (;;)
      pause();
}

CASE(signal_state)
{
   churn(100000);
   request_snapshot();
   sigset_t blocked;
   sigprocmask(SIG_BLOCK, NULL, &blocked);
   for (int number = 1; number < 32; number++) {
      struct sigaction action;
      sigaction(number, NULL, &action);
      printf("%d: %d %d %d\n", number, sigismember(&blocked, number), action.sa_handler == SIG_DFL,
             action.sa_handler == SIG_IGN);
   }
}
