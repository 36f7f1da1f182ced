#include "symboliser.h"

#include "reader/load/irmem/append_symbols.h"
#include "reader/model/memory.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
   FIRST_PAUSE_MS = 100,
   LONGEST_PAUSE_MS = 2000,
   STACK_BYTES = 8 << 20,
};

struct task {
   const struct profiles *profiles;
   int64_t launch;
   int channel;
};

static void
read_ahead(const struct task *task, struct symbols_appender *appender)
{
   void *scratch = NEW(NULL, char);
   const struct profile_list list = profiles_list(scratch, task->profiles, task->launch);

   /* The network is used only once the user has been told. */
   if (list.count > 0 && !task->profiles->debuginfod)
      symbols_read_ahead(appender, list.paths[0]);
   talloc_free(scratch);
}

/* The channel brings the paths of the finished profiles, each with its NUL. */
static void *
work(void *data)
{
   const struct task *task = data;
   struct symbols_appender *appender = symbols_appender_create(NULL, task->profiles->debuginfod);

   for (int pause = FIRST_PAUSE_MS; poll(&(struct pollfd){task->channel, POLLIN, 0}, 1, pause) == 0;
        pause += pause < LONGEST_PAUSE_MS ? pause / 8 : 0)
      read_ahead(task, appender);

   FILE *paths = memory_check(fdopen(task->channel, "r"));
   const char *message = NULL;
   char *path = NULL;
   for (size_t room = 0, running = 0; getdelim(&path, &room, '\0', paths) > 0;) {
      const pid_t writer = symbols_append(appender, path);
      if (writer && ++running == 1)
         message =
            FORMAT(appender, "process %d is still running, so %s has no symbols yet", writer, path);
      else if (writer)
         message = FORMAT(appender,
                          "%zu processes are still running, so their profiles have no symbols yet",
                          running);
   }
   if (message)
      warnx("%s", message);
   _exit(0);
}

/* libdw needs more stack than a small `ulimit -s` gives, and a thread's is not bound by that. */
static _Noreturn void
work_on_large_stack(struct task task)
{
   pthread_attr_t attributes;
   pthread_t thread;

   mallopt(M_ARENA_MAX, 1);
   pthread_attr_init(&attributes);
   pthread_attr_setstacksize(&attributes, STACK_BYTES);
   if (pthread_create(&thread, &attributes, work, &task) == 0)
      pthread_join(thread, NULL);
   _exit(1);
}

struct symboliser
symboliser_start(const struct profiles *profiles, int64_t launch)
{
   int ends[2];
   if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      return (struct symboliser){0, -1};

   const pid_t pid = fork();
   if (pid == 0) {
      /* Its parent's locks and sockets must end with its parent. */
      const int channel = dup2(ends[0], STDERR_FILENO + 1);
      closefrom(channel + 1);
      work_on_large_stack((struct task){profiles, launch, channel});
   }
   close(ends[0]);
   return (struct symboliser){pid, ends[1]};
}

/* False if it is worth another try. A symboliser that fails can leave half a line. */
static bool
run_to_end(struct symboliser symboliser, struct profile_list list, int user)
{
   struct pollfd hangups[] = {{.fd = symboliser.channel}, {.fd = user}};
   int status = 1;

   if (symboliser.pid <= 0)
      return false;
   for (size_t i = 0; i < list.count; i++)
      system_write(symboliser.channel, list.paths[i], strlen(list.paths[i]) + 1);
   shutdown(symboliser.channel, SHUT_WR);
   poll(hangups, ARRAY_SIZE(hangups), -1);
   if (hangups[1].revents)
      kill(symboliser.pid, SIGKILL);
   close(symboliser.channel);
   waitpid(symboliser.pid, &status, 0);

   for (size_t i = 0; status && i < list.count; i++) {
      struct output output = {0};
      strcpy(output.path, list.paths[i]);
      output_open(&output, O_RDWR);
      if (!output.error)
         profile_file_drop_torn_line(output.file);
      output_close(&output);
   }
   return !status || hangups[1].revents;
}

void
symboliser_finish(struct symboliser symboliser, const struct profiles *profiles,
                  struct profile_list list, int user)
{
   if (profiles->debuginfod && list.count > 0)
      warnx("asking debuginfod for debug files, which can take minutes the first time");
   if (!run_to_end(symboliser, list, user) &&
       !run_to_end(symboliser_start(profiles, 0), list, user))
      warnx("could not add all names, but what was recorded is intact; irmem-report will take the "
            "names from the libraries");
}
