#include "keeper.h"

#include "farewell.h"
#include "isolated.h"
#include "reader/model/memory.h"
#include "run_file.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "status.h"
#include "symboliser.h"
#include "unprofiled.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
   PAUSE_MS = 50,
   PAUSES_PER_LOOK = 10,
   LONGEST_DYING_MS = 60000,
};

/* Hands out the run's file for a moment. True as soon as `channel`, which may be -1, has news. */
static bool
pause_and_serve(const struct run_file *run, int channel)
{
   struct pollfd files[] = {{channel, POLLIN, 0}, {run->socket, POLLIN, 0}};

   poll(files, ARRAY_SIZE(files), PAUSE_MS);
   if (files[1].revents)
      run_file_serve(run);
   return files[0].revents;
}

/* Returns the profiles, with their sizes once they have their names. `user` is as in symboliser.h.
 */
static struct profile_list
finish_profiles(struct profiles *profiles, int run_file, const struct command *command,
                struct symboliser symboliser, int user)
{
   profiles_release(profiles, command->pid);

   const struct profile_list list = profiles_list(profiles, profiles, command->launch);
   char path[PATH_MAX];
   profile_file_expand(path, profiles->pattern, command->pid);
   if (!list.count && access(path, F_OK) != 0)
      warnx("no profile was written: the recorder did not start in the command");
   symboliser_finish(symboliser, profiles, list, user);
   unprofiled_mark_profiles(run_file, list);
   farewell_name_profiles(list.paths, list.count, profiles->folder);
   return profiles_list(profiles, profiles, command->launch);
}

/* irmem-run has been killed, and that sends the command a SIGKILL. */
static void
await_killed_command(struct command *command)
{
   struct process_identity process = {.pid = command->pid};

   for (int waited = 0; waited < LONGEST_DYING_MS; waited += PAUSE_MS) {
      process.started = system_process_start(command->pid);
      if (!process.started || profile_file_launch_of(&process) != command->launch)
         break;
      poll(NULL, 0, PAUSE_MS);
   }
   command->status = W_EXITCODE(0, SIGKILL);
   command->has_ended = true;
}

/* Nobody must wait for this process to close a pipe or a terminal, or to unlock a profile. */
static void
close_all_but(const struct run_file *run, int lock)
{
   const int null = open("/dev/null", O_RDWR);

   for (int file = 0; file < FD_SETSIZE; file++) {
      if (file <= STDERR_FILENO)
         dup2(null, file);
      else if (file != run->file && file != run->socket && file != lock)
         close(file);
   }
}

static bool
is_listed(struct profile_list list, const char *path, off_t size)
{
   for (size_t i = 0; i < list.count; i++) {
      if (list.sizes[i] == size && !strcmp(list.paths[i], path))
         return true;
   }
   return false;
}

/* Once the command has ended. Returns whether any slot is still in use. If none is, this closes the
 * lock, so that a process that starts later writes its own profile, and looks once more. */
static bool
collect_or_close(struct profiles *profiles, const struct run_file *run, int *lock,
                 const struct command *command)
{
   if (ledgers_collect(run->file, profiles, command))
      return true;
   system_close(*lock);
   *lock = -1;
   return ledgers_collect(run->file, profiles, command);
}

static void
serve_survivors(struct profiles *profiles, const struct run_file *run, int lock,
                const struct command *command, struct profile_list finished)
{
   close_all_but(run, lock);
   for (bool is_in_use = true; is_in_use;) {
      pause_and_serve(run, -1);
      is_in_use = collect_or_close(profiles, run, &lock, command);
   }

   const struct profile_list all = profiles_list(profiles, profiles, command->launch);
   struct profile_list changed = {.paths = NEW_ARRAY(profiles, const char *, all.count)};
   for (size_t i = 0; i < all.count; i++) {
      if (!is_listed(finished, all.paths[i], all.sizes[i]))
         changed.paths[changed.count++] = all.paths[i];
   }
   symboliser_finish((struct symboliser){0}, profiles, changed, -1);
}

/* The channel brings the command once it has begun, and again once it has ended. It takes back the
 * keeper's id at the start, and at the end whether the keeper stays. */
static _Noreturn void
work(struct profiles *profiles, const struct run_file *run, int channel)
{
   sigset_t all;
   sigfillset(&all);
   sigprocmask(SIG_BLOCK, &all, NULL);
   signal(SIGCHLD, SIG_DFL);
   setpgid(0, 0);

   char name[16];
   int lock = run_file_reopen(run);
   system_lock_byte(lock, 0, false);
   system_read_link("/proc/self", name, sizeof(name));
   system_write(channel, &(pid_t){(pid_t)strtol(name, NULL, 10)}, sizeof(pid_t));

   struct command command = {0};
   if (read(channel, &command, sizeof(command)) != sizeof(command) || !command.pid)
      _exit(0);
   profiles_remove_stale(profiles, command.launch);
   const struct symboliser symboliser = symboliser_start(profiles, command.launch);
   for (unsigned pauses = 1; !pause_and_serve(run, channel); pauses++) {
      ledgers_collect(run->file, profiles, &command);
      if (pauses % PAUSES_PER_LOOK == 0)
         isolated_look(command.pid);
   }
   const bool was_killed = read(channel, &command, sizeof(command)) != sizeof(command);
   if (was_killed)
      await_killed_command(&command);

   const bool stays = collect_or_close(profiles, run, &lock, &command);
   /* A user who interrupts irmem-run from here on does not want to wait for the names. */
   const struct profile_list finished =
      finish_profiles(profiles, run->file, &command, symboliser, was_killed ? -1 : channel);
   system_write(channel, &stays, sizeof(stays));
   if (stays)
      serve_survivors(profiles, run, lock, &command, finished);
   _exit(0);
}

struct keeper
keeper_start(struct profiles *profiles)
{
   const struct run_file run = run_file_create(profiles->pattern);
   int ends[2];
   const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
   pid_t id_in_proc;

   if (pid < 0)
      err(STATUS_FAILED, "cannot start a process");
   close(ends[pid == 0]);
   if (pid == 0)
      work(profiles, &run, ends[0]);
   system_close(run.socket);
   run_file_announce(&run, read(ends[1], &id_in_proc, sizeof(id_in_proc)) > 0 ? id_in_proc : 0);
   return (struct keeper){pid, ends[1], run.file};
}

void
keeper_tell(const struct keeper *keeper, const struct command *command)
{
   system_write(keeper->channel, command, sizeof(*command));
}

void
keeper_finish(const struct keeper *keeper, struct profiles *profiles, const struct command *command)
{
   bool stays = false;

   keeper_tell(keeper, command);
   if (read(keeper->channel, &stays, sizeof(stays)) <= 0 && command->pid) {
      profiles_remove_stale(profiles, command->launch);
      ledgers_collect(keeper->run_file, profiles, command);
      finish_profiles(profiles, keeper->run_file, command, (struct symboliser){0}, -1);
   }
   if (!stays)
      waitpid(keeper->pid, NULL, 0);
}
