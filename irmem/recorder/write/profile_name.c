#include "recorder/write/profile_name.h"

#include "recorder/stacks/tables.h"
#include "recorder/state/message.h"
#include "recorder/state/settings.h"
#include "shared/base/json.h"
#include "shared/base/profile_file.h"
#include "shared/ledger/slot.h"
#include "shared/ledger/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* The name that was left to another program's profile until this one shows some IR, or "". */
PER_RUN static char name_in_waiting[PATH_MAX];

static bool
is_an_argument(int file)
{
   static char words[2 * PATH_MAX];
   const size_t length = system_read_text("/proc/self/cmdline", words, sizeof(words));
   struct stat own, named;

   if (system_fstat(file, &own))
      return false;
   for (const char *word = words; word < words + length; word += strlen(word) + 1) {
      if (!system_stat(word, &named) && named.st_dev == own.st_dev && named.st_ino == own.st_ino)
         return true;
   }
   return false;
}

/* Without irmem-run, the variables can have been left exported, so that every command is profiled
 * into the one name. Neither one that reads the profile nor `ls` is meant to replace it. */
static const char *
reason_to_keep_unclaimed(const struct output *output, const struct profile_file *old)
{
   if (system_lock_byte(output->file, PROFILE_LOCK_RUN, false) == -EAGAIN)
      return "is being written by another run";
   if (old->kind != PROFILE_FILE_PROFILE)
      return NULL;
   if (is_an_argument(output->file))
      return "is one of this command's arguments";
   if (!strcmp(old->program, program_invocation_short_name) || !profile_file_has_ir(output->file))
      return NULL;
   if (!*name_in_waiting)
      strcpy(name_in_waiting, output->path);
   return "";
}

static struct process_identity
identify_self(void)
{
   struct process_identity self = profile_file_identify_self();

   self.launch = settings.launch;
   return self;
}

void
profile_name_choose(struct output *output)
{
   lock_take(&tables_lock);
   ledger_start();
   lock_release(&tables_lock);
   if (slot_spool_output(output, settings.pattern))
      return;

   const struct process_identity self = identify_self();
   const char *note = profile_file_create(output, settings.pattern, &self,
                                          settings.ledgers ? NULL : reason_to_keep_unclaimed);
   if (note)
      message("irmem: %s", note);
   message_is_for_any_process = output->error;
   if (output->error)
      slot_report_lost_profile();
}

void
profile_name_put_identity(void)
{
   const struct process_identity self = identify_self();

   json_number("pid", self.pid);
   json_number("started", self.started);
   json_number("pid_namespace", self.pid_namespace);
   json_number("launch", self.launch);
}

void
profile_name_saw_ir(struct output *output)
{
   const int file = *name_in_waiting ? system_open(name_in_waiting, O_RDWR) : -1;

   if (file >= 0 && !system_lock_byte(file, PROFILE_LOCK_WRITE, true) &&
       !system_lock_byte(file, PROFILE_LOCK_RUN, false)) {
      const struct profile_file old = profile_file_inspect(file, 0);
      if (old.kind == PROFILE_FILE_PROFILE && !profile_file_is_running(&old.writer) &&
          !system_rename(output->path, name_in_waiting))
         strcpy(output->path, name_in_waiting);
   }
   system_close(file);
   *name_in_waiting = '\0';
}
