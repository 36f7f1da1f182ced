#include "target.h"

#include "reader/load/irmem/spool.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "shared/ledger/copy.h"
#include "shared/ledger/records.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <talloc.h>

static const char has_ended[] = "it has ended";

static int
close_target(struct target *target)
{
   system_close(target->file);
   return 0;
}

static bool
is_running(const struct ledger_header *header)
{
   return !header->is_finished && header->run &&
          header->started == system_process_start((pid_t)header->pid);
}

/* The mapping's name has the file and the position. */
static const char *
follow_sign(struct target *target, char *sign, pid_t pid)
{
   char *space = strchrnul(sign, ' ');
   struct ledger_header header;

   target->position = strtoull(space, NULL, 10);
   *space = '\0';
   const bool is_private = !strcmp(strrchr(sign, '/') ? strrchr(sign, '/') : "", "/mem");
   target->file = system_open(sign, (is_private ? O_RDONLY : O_RDWR) | O_NONBLOCK);
   if (target->file < 0 && is_private)
      return "this system lets no other process read its memory; start it with irmem-run";
   if (target->file < 0)
      return "the irmem-run that started it has ended";
   if (!ledger_read_header(target->file, target->position, &header) || header.pid != pid)
      return "it is profiled by another version of irmem, or in another container";
   if (!is_running(&header))
      return has_ended;
   target->pid = pid;
   target->run = header.run;
   return NULL;
}

static const char *
choose_of_run(struct target *target, const char *path)
{
   struct ledger_header header;
   uint64_t largest = 0;

   target->file = system_open(path, O_RDWR);
   for (int64_t at = 0; (at = ledger_next_slot(target->file, at)) >= 0; at += LEDGER_SLOT_SIZE) {
      if (!ledger_read_header(target->file, at, &header) || !is_running(&header))
         continue;
      /* What a process had before an exec is there too. */
      if (header.pid == target->pid ? header.run > target->run
                                    : header.peak.heap_bytes >= largest) {
         *target = (struct target){(pid_t)header.pid, header.run, target->file, at};
         largest = header.peak.heap_bytes;
      }
   }
   return target->pid ? NULL : "none of its processes is being profiled now";
}

static const char *
look_for_run(struct target *target, pid_t pid)
{
   static const char start[] = "/memfd:" LEDGER_FILE_NAME;
   const char *error = "it is not being profiled; start it with irmem-run";
   glob_t files = {0};
   char link[sizeof(start)] = "";

   glob(talloc_asprintf(target, "/proc/%d/fd/*", (int)pid), 0, NULL, &files);
   for (size_t i = 0; i < files.gl_pathc && strcmp(link, start) != 0; i++) {
      system_read_link(files.gl_pathv[i], link, sizeof(link));
      if (!strcmp(link, start))
         error = choose_of_run(target, files.gl_pathv[i]);
   }
   globfree(&files);
   return error;
}

static const char *
look_for_ledger(struct target *target, pid_t pid)
{
   static const char start[] = " /memfd:" LEDGER_SIGN " ";
   FILE *maps = fopen(talloc_asprintf(target, "/proc/%d/maps", (int)pid), "re");
   if (!maps)
      return errno == ENOENT ? "there is no such process" : "it is another user's";

   char *line = NULL, *sign = NULL;
   for (size_t capacity = 0; !sign && getline(&line, &capacity, maps) > 0;)
      sign = strstr(line, start);
   fclose(maps);
   const char *error =
      sign ? follow_sign(target, sign + strlen(start), pid) : look_for_run(target, pid);
   free(line);
   return error;
}

struct target *
target_find(void *ctx, pid_t pid, const char **error)
{
   struct target *target = talloc_zero(ctx, struct target);
   if (!target) {
      *error = strerror(ENOMEM);
      return NULL;
   }

   target->file = -1;
   talloc_set_destructor(target, close_target);
   if ((*error = look_for_ledger(target, pid)))
      TALLOC_FREE(target);
   return target;
}

static const char *
write_now(struct target *target, struct output *output, const char *label)
{
   struct ledger *ledger = ledger_copy(target, target->file, target->position);
   if (!ledger || ledger->header->is_finished || ledger->header->run != target->run)
      return has_ended;
   if (*ledger->header->failure)
      return talloc_asprintf(target, "irmem has stepped aside in it: %s", ledger->header->failure);

   struct records records = {.ledger = ledger, .output = output};
   if (label) {
      /* What the ledger counts as written may be no further than the spool. */
      spool_copy(target->file, target->position, output);
      records.written = ledger->header->written;
   }
   records_write_now(&records, label ? "request" : "last", label);
   records_free(&records);
   json_flush();
   talloc_free(ledger);
   return output->error
             ? talloc_asprintf(target, "cannot write %s: %s", output->path, strerror(output->error))
             : NULL;
}

/* irmem-run names the profile of a new process within a moment. */
static void
await_name(const struct target *target)
{
   enum {
      PAUSE_NANOSECONDS = 20000000,
      MOST_PAUSES = 250
   };
   for (int i = 0; i < MOST_PAUSES; i++) {
      const struct spool_header spool = spool_read_header(target->file, target->position);
      if (!spool.size || *spool.path)
         return;
      system_sleep(PAUSE_NANOSECONDS);
   }
}

const char *
target_mark(struct target *target, const char *label, const char **path)
{
   struct ledger_header header;
   struct output output;
   if (!ledger_read_header(target->file, target->position, &header))
      return has_ended;
   await_name(target);

   /* Other writers wait while the profile is locked, and a torn line would spoil what they add. */
   sigset_t all, saved;
   sigfillset(&all);
   sigprocmask(SIG_BLOCK, &all, &saved);
   const bool is_open = spool_open_profile(target->file, target->position, &header, &output);
   *path = talloc_strdup(target, output.path);
   const char *error = is_open ? write_now(target, &output, label)
                               : talloc_asprintf(target, "cannot add to %s: %s", *path,
                                                 output.error ? strerror(output.error)
                                                              : "it is not the file that it was");
   output_close(&output);
   sigprocmask(SIG_SETMASK, &saved, NULL);
   return error;
}

const char *
target_write_profile(struct target *target, const char *path)
{
   struct output output = {0};

   snprintf(output.path, sizeof(output.path), "%s", path);
   output_open(&output, O_WRONLY | O_TRUNC);
   json_begin_record(&output, "header");
   json_text("format", "irmem");
   json_number("version", PROFILE_FORMAT_VERSION);
   json_text("scope", "heap");
   json_end_record();
   const char *error = write_now(target, &output, NULL);
   json_flush();
   return error;
}
