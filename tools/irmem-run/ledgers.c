#include "ledgers.h"

#include "reader/load/irmem/spool.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "shared/ledger/copy.h"
#include "shared/ledger/records.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <talloc.h>
#include <unistd.h>

struct slot {
   int file;
   int64_t position, run;
};

static struct slot_notes {
   bool has_failed; /* the profile is given up, so that it has no gap and there is one message */
   bool has_ended;  /* as of an earlier collection */
} notes[LEDGER_SLOTS];

static struct slot_notes *
notes_of(const struct slot *slot)
{
   return &notes[slot->position / LEDGER_SLOT_SIZE];
}

static void
close_and_report(const struct slot *slot, struct output *output)
{
   bool *failed = &notes_of(slot)->has_failed;

   output_close(output);
   if (output->error && !*failed)
      warnx("cannot write %s: %s", output->path, strerror(output->error));
   *failed |= output->error;
}

static bool
is_special(const char *path)
{
   struct stat status;
   return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* To open a pipe would then wait for ever. */
static bool
has_lost_its_reader(const char *path)
{
   const int file = is_special(path) ? system_open(path, O_WRONLY | O_NONBLOCK) : -1;

   system_close(file);
   return file == -ENXIO;
}

/* A sandbox can write to its slot, so no path is taken from there on trust. */
static void
copy_spool(const struct slot *slot, const struct ledger_header *header, const char *pattern)
{
   const struct spool_header spool = spool_read_header(slot->file, slot->position);
   struct output output = {0};

   if (spool.copied >= spool.size)
      return;
   profile_file_expand(output.path, pattern, 0);
   if (notes_of(slot)->has_failed || has_lost_its_reader(output.path)) {
      output.error = EPIPE;
   } else if (!*spool.path) {
      const struct profile_file profile =
         profile_file_inspect(slot->file, slot->position + RUN_FILE_SPOOL_TEXT);
      const char *note = profile_file_create(&output, pattern, &profile.writer, NULL);
      if (note)
         warnx("%s", note);
      spool_set_path(slot->file, slot->position, output.path);
   } else if (!strcmp(spool.path, output.path) && is_special(output.path)) {
      output_open(&output, O_WRONLY);
   } else if (!spool_open_profile(slot->file, slot->position, header, &output) && !output.error) {
      output.error = ENOENT;
   }
   spool_copy(slot->file, slot->position, &output);
   close_and_report(slot, &output);
}

/* That record was added when the next program began its profile, and has to stay the last. */
static bool
take_off_exec_record(const struct output *output)
{
   char last[sizeof(PROFILE_EXEC_RECORD)] = "";
   const off_t start = lseek(output->file, 0, SEEK_END) - (off_t)strlen(PROFILE_EXEC_RECORD);

   system_read_at(output->file, last, sizeof(last) - 1, start);
   return !strcmp(last, PROFILE_EXEC_RECORD) && !system_truncate(output->file, start);
}

static const char *
describe_end(void *ctx, const struct ledger_header *header, const struct command *command)
{
   if (*header->failure)
      return header->failure;
   if (!command || !WIFSIGNALED(command->status))
      return "it was killed, or left in a way that irmem cannot see";

   static const char *const names[] = {
      [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
      [SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
      [SIGKILL] = "KILL", [SIGSEGV] = "SEGV", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM",
      [SIGTERM] = "TERM"};
   const int signal = WTERMSIG(command->status);
   return signal <= SIGTERM && names[signal]
             ? talloc_asprintf(ctx, "killed by SIG%s", names[signal])
             : talloc_asprintf(ctx, "killed by signal %d", signal);
}

/* `command` is NULL for any other process. */
static void
complete_profile(const struct slot *slot, struct output *output, const struct command *command)
{
   struct ledger *ledger = ledger_copy(NULL, slot->file, slot->position);

   if (ledger && !ledger->header->is_finished && ledger->header->untyped) {
      const bool called_exec = take_off_exec_record(output) && !*ledger->header->failure;
      struct records records = {
         .ledger = ledger, .output = output, .written = ledger->header->written};

      records_write_state(&records, true);
      records_write_totals(&records, NULL);
      records_free(&records);

      json_begin_record(output, "end");
      json_flag("complete", called_exec);
      if (called_exec)
         json_flag("exec", true);
      else
         json_text("reason", describe_end(ledger, ledger->header, command));
      records_put_run_totals(ledger);
      json_end_record();
      json_flush();
   }
   talloc_free(ledger);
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

/* Whether a process that has left its slot may yet begin another profile, after an exec. One in
 * another namespace cannot be seen, and is given until the command has ended. */
static bool
may_go_on(const struct process_identity *process, const struct command *command)
{
   if (profile_file_launch_of(process) == command->launch ||
       process->pid_namespace != profile_file_identify_self().pid_namespace)
      return !command->has_ended;
   return profile_file_is_running(process);
}

/* For a process that did not finish its own profile. Returns whether the slot is done with.
 * That takes a second collection, which is sure to list any program that it ran before it ended. */
static bool
settle(const struct slot *slot, const struct ledger_header *header, const struct command *command)
{
   struct output output;
   if (notes_of(slot)->has_failed ||
       !spool_open_profile(slot->file, slot->position, header, &output))
      return true;

   const struct profile_file profile = profile_file_inspect(output.file, 0);
   const bool is_done = notes_of(slot)->has_ended;
   notes_of(slot)->has_ended |= !may_go_on(&profile.writer, command);
   if (is_done)
      complete_profile(slot, &output, profile.is_first ? command : NULL);
   close_and_report(slot, &output);
   return is_done;
}

static int
compare_ages(const void *left, const void *right)
{
   const struct slot *a = left, *b = right;
   return (a->run > b->run) - (a->run < b->run);
}

/* Oldest first, since a program has to have its profile before the one that replaces it by exec. */
static size_t
list_slots(int file, struct slot *slots)
{
   struct ledger_header header;
   size_t count = 0;

   for (int64_t at = LEDGER_SLOT_SIZE; (at = ledger_next_slot(file, at)) >= 0;
        at += LEDGER_SLOT_SIZE) {
      const bool has_begun = ledger_read_header(file, at, &header) && header.run;
      slots[count++] = (struct slot){file, at, has_begun ? header.run : INT64_MAX};
   }
   qsort(slots, count, sizeof(*slots), compare_ages);
   return count;
}

static void
copy_spools(const struct slot *slots, size_t count, const char *pattern)
{
   struct ledger_header header;

   for (const struct slot *slot = slots; slot < slots + count; slot++) {
      if (ledger_read_header(slot->file, slot->position, &header))
         copy_spool(slot, &header, pattern);
   }
}

static void
adopt_if_self_written(const struct slot *slot, const struct ledger_header *header,
                      struct profiles *profiles)
{
   struct output output;

   if (!spool_read_header(slot->file, slot->position).size &&
       spool_open_profile(slot->file, slot->position, header, &output)) {
      profiles_adopt(profiles, output.path);
      output_close(&output);
   }
}

/* Returns whether the slot is done with. Its lock is also held by a child that its process has
 * cloned, but the command's end is known all the same. */
static bool
collect(const struct slot *slot, struct profiles *profiles, const struct command *command)
{
   struct ledger_header header = {0};

   if (ledger_read_header(slot->file, slot->position, &header) && !header.is_finished &&
       command->has_ended)
      await_death((pid_t)header.pid);

   const bool is_unused = !system_lock_byte(slot->file, slot->position, false);
   const bool is_command = command->has_ended && header.pid == command->pid &&
                           profile_file_launch_of(&(struct process_identity){
                              .pid = header.pid, .started = header.started}) == command->launch;
   if (!is_unused && !is_command)
      return false;

   /* The process may have written its last records a moment ago. */
   bool is_done = !ledger_read_header(slot->file, slot->position, &header);
   if (!is_done) {
      copy_spool(slot, &header, profiles->pattern);
      adopt_if_self_written(slot, &header, profiles);
      is_done = header.is_finished || settle(slot, &header, command);
   }
   if (is_done) {
      fallocate(slot->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, slot->position,
                LEDGER_SLOT_SIZE);
      *notes_of(slot) = (struct slot_notes){0};
   }
   system_unlock_byte(slot->file, slot->position);
   return is_done;
}

static bool
collect_all(int run_file, struct profiles *profiles, const struct command *command)
{
   static struct slot slots[LEDGER_SLOTS];
   const size_t count = list_slots(run_file, slots);
   bool is_in_use = false;

   copy_spools(slots, count, profiles->pattern);
   for (const struct slot *slot = slots; slot < slots + count; slot++)
      is_in_use |= !collect(slot, profiles, command);
   return is_in_use;
}

bool
ledgers_collect(int run_file, struct profiles *profiles, const struct command *command)
{
   return collect_all(run_file, profiles, command) &&
          (!command->has_ended || collect_all(run_file, profiles, command));
}
