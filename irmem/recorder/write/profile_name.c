#include "recorder/write/profile_name.h"

#include "recorder/state/message.h"
#include "recorder/state/settings.h"
#include "shared/base/memory.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
   MOST_NAMES = 1000
};

/* The name that was left to another program's profile until this one shows some IR, or "". */
PER_RUN static char name_in_waiting[PATH_MAX];

/* Reasons to keep a file that are not worth a message. */
static const char from_before_exec[] = "", another_programs[] = "";

static bool
is_an_argument(const struct stat *file)
{
   static char words[2 * PATH_MAX];
   const size_t length = system_read_text("/proc/self/cmdline", words, sizeof(words));

   for (const char *word = words; word < words + length; word += strlen(word) + 1) {
      struct stat named;
      if (!system_stat(word, &named) && named.st_dev == file->st_dev &&
          named.st_ino == file->st_ino)
         return true;
   }
   return false;
}

/* Without irmem-run, the variables can have been left exported, so that every command is profiled
 * into the one name. Neither one that reads the profile nor `ls` is meant to replace it. */
static const char *
reason_to_keep_unclaimed(const struct output *output, const struct profile_file *old,
                         const struct stat *status)
{
   if (system_lock_byte(output->file, PROFILE_LOCK_RUN, false) == -EAGAIN)
      return "is being written by another run";
   if (old->kind != PROFILE_FILE_OLD)
      return NULL;
   if (is_an_argument(status))
      return "is one of this command's arguments";
   if (!strcmp(old->program, program_invocation_short_name) || !profile_file_has_ir(output->file))
      return NULL;
   if (!*name_in_waiting)
      strcpy(name_in_waiting, output->path);
   return another_programs;
}

/* NULL if the open file may be replaced. */
static const char *
reason_to_keep(struct output *output, const struct stat *status)
{
   static const char exec_record[] = "\n" PROFILE_EXEC_RECORD;
   const struct profile_file old = profile_file_inspect(output->file);

   if (old.kind == PROFILE_FILE_OTHER)
      return "is not a profile";
   if (old.kind == PROFILE_FILE_IN_USE)
      return "is being written by another process";
   if (old.kind == PROFILE_FILE_OWN && old.has_records) {
      char last = '\n';
      system_read_at(output->file, &last, 1, status->st_size - 1);
      const char *record = exec_record + (last == '\n');
      system_write(output->file, record, strlen(record));
      return from_before_exec;
   }
   return settings.list ? NULL : reason_to_keep_unclaimed(output, &old, status);
}

/* Leaves the file open and empty, or sets `error`, or else returns a reason as above. */
static const char *
try_name(struct output *output)
{
   struct stat status;

   if (!system_stat(output->path, &status) && !S_ISREG(status.st_mode)) {
      output_open(output, O_WRONLY);
      return NULL;
   }
   output_open(output, O_RDWR | O_CREAT);
   if (output->error || system_fstat(output->file, &status))
      return NULL;

   const char *reason = reason_to_keep(output, &status);
   if (reason)
      output_close(output);
   else
      output->error = -system_truncate(output->file, 0);
   return reason;
}

static void
tell_launcher(const struct output *output)
{
   static char line[PATH_MAX + 1];
   const int list = system_open(settings.list, O_WRONLY | O_APPEND);

   system_write(list, line, sprintf(line, "%s\n", output->path));
   system_close(list);
}

void
profile_name_choose(struct output *output)
{
   const bool has_pid = profile_file_expand(output->path, settings.pattern, getpid());
   char *const end = strchr(output->path, '\0');
   const char *first_reason = NULL;

   /* NAME, NAME.PID, NAME.PID.1 and so on. The second would only confuse where NAME has the id. */
   for (int turn = !has_pid && getpid() != settings.owner; turn < MOST_NAMES; turn++) {
      if (turn)
         snprintf(end, PROFILE_SUFFIX_ROOM, ".%d", (int)getpid());
      if (turn > 1 || (turn && has_pid))
         snprintf(has_pid ? end : strchr(end, '\0'), PROFILE_SUFFIX_ROOM, ".%d", turn - !has_pid);

      const char *reason = try_name(output);
      if (!reason)
         break;
      first_reason = turn ? first_reason : reason;
      turn += !turn && !has_pid && reason == from_before_exec;
   }
   if (!output->is_open && !output->error)
      output->error = EEXIST;
   if (first_reason && *first_reason)
      message("irmem: %.*s %s, so the profile goes to %s", (int)(end - output->path), output->path,
              first_reason, output->path);
   if (!output->error && settings.list)
      tell_launcher(output);
}

void
profile_name_saw_ir(struct output *output)
{
   const int file = *name_in_waiting ? system_open(name_in_waiting, O_RDWR) : -1;

   if (file >= 0 && !system_lock_byte(file, PROFILE_LOCK_WRITE, true) &&
       !system_lock_byte(file, PROFILE_LOCK_RUN, false) &&
       profile_file_inspect(file).kind == PROFILE_FILE_OLD &&
       !system_rename(output->path, name_in_waiting))
      strcpy(output->path, name_in_waiting);
   system_close(file);
   *name_in_waiting = '\0';
}

bool
profile_name_has_siblings(const struct output *output)
{
   static char list[4 * PATH_MAX];
   const size_t length = strlen(output->path);

   if (!settings.list)
      return false;
   system_read_text(settings.list, list, sizeof(list));
   for (const char *line = list; *line; line += length + 1) {
      if (strncmp(line, output->path, length) != 0 || line[length] != '\n')
         return true;
   }
   return false;
}
