#include "ledgers.h"

#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "shared/ledger/copy.h"
#include "shared/ledger/records.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <talloc.h>
#include <unistd.h>

int
ledgers_create(void)
{
   char name[32], description[128], self[16];
   struct rlimit limit;

   unsetenv("IR_MEM_LEDGERS");
   if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
      return -1;

   snprintf(name, sizeof(name), LEDGER_FILE_NAME "%llx", (unsigned long long)system_nanoseconds());
   const int file = memfd_create(name, MFD_CLOEXEC);
   if (file < 0 || fchmod(file, S_IRUSR | S_IWUSR) != 0 ||
       ftruncate(file, LEDGER_SLOTS * LEDGER_SLOT_SIZE) != 0) {
      system_close(file);
      return -1;
   }
   system_read_link("/proc/self", self, sizeof(self));
   snprintf(description, sizeof(description), "/proc/%s/fd/%d /memfd:%s (deleted)", self, file,
            name);
   setenv("IR_MEM_LEDGERS", description, 1);
   return file;
}

/* The program that the process became has said so, in a record that has to stay the last. */
static bool
take_off_exec_record(const struct output *output)
{
   char last[sizeof(PROFILE_EXEC_RECORD)] = "";
   const off_t start = lseek(output->file, 0, SEEK_END) - (off_t)strlen(PROFILE_EXEC_RECORD);

   system_read_at(output->file, last, sizeof(last) - 1, start);
   return !strcmp(last, PROFILE_EXEC_RECORD) && !system_truncate(output->file, start);
}

static const char *
describe_end(void *ctx, const struct ledger_header *header, struct command_end command)
{
   if (*header->failure)
      return header->failure;
   if (header->pid != command.pid || !WIFSIGNALED(command.status))
      return "it was killed, or left in a way that irmem cannot see";

   static const char *const names[] = {
      [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
      [SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
      [SIGKILL] = "KILL", [SIGSEGV] = "SEGV", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM",
      [SIGTERM] = "TERM"};
   const int signal = WTERMSIG(command.status);
   return signal <= SIGTERM && names[signal]
             ? talloc_asprintf(ctx, "killed by SIG%s", names[signal])
             : talloc_asprintf(ctx, "killed by signal %d", signal);
}

static void
complete_profile(struct ledger *ledger, struct command_end command)
{
   struct output output;
   if (ledger_open_profile(ledger->header, &output)) {
      const bool called_exec = take_off_exec_record(&output) && !*ledger->header->failure;

      struct records records = {
         .ledger = ledger, .output = &output, .written = ledger->header->written};
      records_write_state(&records, true);
      records_write_totals(&records, NULL);
      records_free(&records);

      json_begin_record(&output, "end");
      json_flag("complete", called_exec);
      if (called_exec)
         json_flag("exec", true);
      else
         json_text("reason", describe_end(ledger, ledger->header, command));
      records_put_run_totals(ledger);
      json_end_record();
      json_flush();
   }
   if (output.error && !*ledger->header->failure)
      warnx("cannot complete %s: %s", output.path, strerror(output.error));
}

/* A signal to a whole group, as from timeout(1), ends the command while a larger child is still
 * giving its memory back. */
static void
await_death(pid_t pid)
{
   enum {
      PAUSE_NANOSECONDS = 5000000,
      MOST_PAUSES = 1000
   };
   for (int i = 0; i < MOST_PAUSES && system_process_is_dying(pid); i++)
      system_sleep(PAUSE_NANOSECONDS);
}

/* A process locks its slot for as long as it, or a child that it has cloned, has that mapped. */
static void
collect(int ledgers, off_t slot, struct command_end command, bool is_over)
{
   struct ledger_header header;
   if (!ledger_read_header(ledgers, slot, &header) || (header.pid == command.pid && !is_over))
      return;
   if (is_over && !header.is_finished)
      await_death((pid_t)header.pid);
   if (header.started == system_process_start((pid_t)header.pid))
      return;

   struct flock lock = {.l_type = F_WRLCK, .l_start = slot, .l_len = 1};
   const bool is_unused = fcntl(ledgers, F_OFD_SETLK, &lock) == 0;
   if (!is_unused && !(is_over && header.pid == command.pid))
      return;

   struct ledger *ledger = header.is_finished ? NULL : ledger_copy(NULL, ledgers, slot);
   if (ledger && !ledger->header->is_finished && ledger->header->untyped)
      complete_profile(ledger, command);
   talloc_free(ledger);
   if (is_unused) {
      fallocate(ledgers, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, slot, LEDGER_SLOT_SIZE);
      lock.l_type = F_UNLCK;
      fcntl(ledgers, F_OFD_SETLK, &lock);
   }
}

void
ledgers_collect(int ledgers, struct command_end command, bool is_over)
{
   for (int64_t at = 0; (at = ledger_next_slot(ledgers, at)) >= 0; at += LEDGER_SLOT_SIZE)
      collect(ledgers, at, command, is_over);
}
