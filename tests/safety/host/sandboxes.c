/* Hosts that take away their own means of writing a file, and one that counts its signals. */
#include "host.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

FRAME static void
after_confinement(void)
{
   churn(20000);
   keep(81);
}

static void
confine(const char *how)
{
   const uid_t nobody = 65534;

   if (!strcmp(how, "privileges")) {
      REQUIRE(setgid(nobody) == 0 && setuid(nobody) == 0);
   } else if (!strcmp(how, "chroot")) {
      REQUIRE(chroot("jail") == 0 && chdir("/") == 0);
   } else if (!strcmp(how, "descriptors")) {
      REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16}) == 0);
      while (open("/dev/null", O_RDONLY) >= 0)
         continue;
   }
}

/* The second argument, if any, asks for a child that is forked afterwards. */
CASE(confine)
{
   int status = 0;

   confine(arguments[0]);
   after_confinement();
   if (arguments[1] && !fork()) {
      after_confinement();
      _exit(0);
   }
   wait(&status);
   REQUIRE(status == 0);
}

/* Counts SIGRTMIN until the next real-time signal comes. */
CASE(count_signals)
{
   sigset_t set;
   int count = 0;

   sigemptyset(&set);
   sigaddset(&set, SIGRTMIN);
   sigaddset(&set, SIGRTMIN + 1);
   sigprocmask(SIG_BLOCK, &set, NULL);
   puts("ready");
   while (sigwaitinfo(&set, NULL) == SIGRTMIN)
      count++;
   printf("%d signals\n", count);
}
