#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *const as_child[] = {"safety-host", "child", NULL};
static atomic_bool stop;

static void
await_success(pid_t child)
{
   int status = -1;
   REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

CASE(child)
{
   keep(41);
}

static void *
allocate_until_stopped(void *argument)
{
   while (!stop)
      churn(200);
   return argument;
}

FRAME static void
in_forked_child(void)
{
   churn(1000);
   keep(42);
}

FRAME static void
before_fork(void)
{
   keep(43);
}

/* The argument is the number of threads, up to 3. */
CASE(fork_while_threads_allocate)
{
   pthread_t threads[3];
   const long count = strtol(arguments[0], NULL, 10);
   before_fork();
   for (int i = 0; i < count; i++)
      pthread_create(&threads[i], NULL, allocate_until_stopped, NULL);
   for (int i = 0; i < 20; i++) {
      const pid_t child = fork();
      if (child == 0) {
         in_forked_child();
         exit(0);
      }
      await_success(child);
   }
   stop = true;
   for (int i = 0; i < count; i++)
      pthread_join(threads[i], NULL);
}

/* With an argument, there is a snapshot before the exec. */
CASE(exec)
{
   keep(44);
   if (arguments[0])
      request_snapshot();
   execv("/nonexistent", as_child);
   execv("/proc/self/exe", as_child);
   REQUIRE(false);
}

CASE(spawn)
{
   pid_t child = 0;
   REQUIRE(posix_spawn(&child, "/proc/self/exe", NULL, NULL, as_child, environ) == 0);
   await_success(child);
   keep(45);
}

CASE(chdir)
{
   REQUIRE(chdir(arguments[0]) == 0);
   case_spawn(arguments);
}

/* The host's files then take every number that the recorder could have had. */
CASE(close_all_descriptors)
{
   enum {
      FILES = 20
   };
   request_snapshot();
   closefrom(3);
   int files[FILES];
   for (int i = 0; i < FILES; i++) {
      files[i] = open("own-file", O_WRONLY | O_CREAT | O_APPEND, 0666);
      printf("opened %d\n", files[i]);
   }
   keep(46);
   request_snapshot();
   for (int i = 0; i < FILES; i++)
      REQUIRE(write(files[i], "x", 1) == 1);
}

CASE(close_standard_descriptors)
{
   const int output = dup(STDOUT_FILENO);
   for (int fd = 0; fd < 3; fd++)
      close(fd);
   request_snapshot();
   REQUIRE(open("/dev/null", O_RDONLY) == 0 && dup(output) == 1);
   keep(47);
}

CASE(first_descriptor)
{
   request_snapshot();
   printf("opened %d\n", open("/dev/null", O_RDONLY));
}

FRAME static void
lose(size_t size)
{
   keep(size);
}

static void *volatile held;

/* The argument is the number of children. Each holds one block and loses another. */
CASE(fork_with_a_large_heap)
{
   held = keep(30000000);
   lose(20000);
   wipe_stack();
   for (long i = strtol(arguments[0], NULL, 10); i > 0; i--) {
      const pid_t child = fork();
      if (child == 0) {
         ((void **)held)[1000000] = keep(48);
         lose(4900);
         wipe_stack();
         _exit(0);
      }
      await_success(child);
   }
}

/* A child of vfork shares the recorder's memory. */
CASE(vfork_and_exit)
{
   const pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
   if (child == 0)
      _exit(0);
   await_success(child);
   keep(49);
}
