#include "shared/base/profile_file.h"

#include "shared/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
   MOST_NAMES = 1000,
   PID_BITS = 22, /* the kernel's limit */
};

/* The header is a profile's first line, and is kept shorter than this. */
static char text[1 << 16];

bool
profile_file_absolute_pattern(char absolute[PROFILE_PATTERN_LIMIT], const char *pattern)
{
   char *end = absolute;

   if (*pattern != '/') {
      system_working_folder(text, PATH_MAX - 1);
      for (const char *c = text; *c; *end++ = *c++) {
         if (*c == '%')
            *end++ = '%';
      }
      if (text[0] && text[1])
         *end++ = '/';
   }
   snprintf(end, PATH_MAX, "%s", pattern);
   return *absolute == '/';
}

bool
profile_file_expand(char path[PATH_MAX], const char *pattern, pid_t pid)
{
   bool has_pid = false;
   size_t length = 0;

   for (; *pattern && length < PATH_MAX - 2 * PROFILE_SUFFIX_ROOM; pattern++) {
      if (!strncmp(pattern, "%p", 2)) {
         length += sprintf(path + length, "%d", (int)pid);
         has_pid = true;
         pattern++;
      } else {
         path[length++] = *pattern;
         pattern += !strncmp(pattern, "%%", 2);
      }
   }
   path[length] = '\0';
   return has_pid;
}

static int64_t
own_pid_namespace(void)
{
   struct stat status;
   return system_stat("/proc/self/ns/pid", &status) ? 0 : (int64_t)status.st_ino;
}

struct process_identity
profile_file_identify_self(void)
{
   struct process_identity self = {getpid(), system_process_start(getpid()), own_pid_namespace(),
                                   0};

   self.launch = profile_file_launch_of(&self);
   return self;
}

int64_t
profile_file_launch_of(const struct process_identity *process)
{
   return (int64_t)((uint64_t)process->started << PID_BITS) | process->pid;
}

bool
profile_file_is_running(const struct process_identity *process)
{
   return process->pid > 0 && process->started &&
          (!process->pid_namespace || process->pid_namespace == own_pid_namespace()) &&
          process->started == system_process_start((pid_t)process->pid);
}

static size_t
read_text_at(int file, uint64_t offset)
{
   const size_t length = system_read_at(file, text, sizeof(text) - 1, offset);

   text[length] = '\0';
   return length;
}

/* What follows a key in the header, as the recorder writes it. */
static const char *
value_after(const char *key)
{
   const char *found = strstr(text, key);
   return found ? found + strlen(key) : "";
}

static int64_t
number_after(const char *key)
{
   return strtoll(value_after(key), NULL, 10);
}

struct profile_file
profile_file_inspect(int file, uint64_t offset)
{
   static const char start[] = "{\"record\":\"header\",\"format\":\"irmem\"";

   if (!read_text_at(file, offset))
      return (struct profile_file){.kind = PROFILE_FILE_EMPTY};
   if (strncmp(text, start, sizeof(start) - 1) != 0)
      return (struct profile_file){.kind = PROFILE_FILE_OTHER};

   char *header_end = strchrnul(text, '\n');
   struct profile_file profile = {PROFILE_FILE_PROFILE,
                                  .has_records = *header_end && header_end[1]};
   *header_end = '\0';
   profile.run = number_after(",\"run\":");
   profile.writer =
      (struct process_identity){number_after(",\"pid\":"), number_after(",\"started\":"),
                                number_after(",\"pid_namespace\":"), number_after(",\"launch\":")};
   profile.is_first = profile.writer.launch == profile_file_launch_of(&profile.writer);

   const char *program = value_after(",\"command\":[\"");
   const size_t length = strcspn(program, "\"");
   const char *slash = memrchr(program, '/', length), *name = slash ? slash + 1 : program;
   snprintf(profile.program, sizeof(profile.program), "%.*s", (int)(program + length - name), name);
   return profile;
}

bool
profile_file_has_ir(int file)
{
   static const char key[] = "\"ralloc_bytes\":";

   for (uint64_t offset = 0;; offset += sizeof(text) - 1 - sizeof(key)) {
      const size_t length = read_text_at(file, offset);
      for (const char *at = text; (at = strstr(at, key));) {
         at += sizeof(key) - 1;
         if (*at > '0')
            return true;
      }
      if (length < sizeof(text) - 1)
         return false;
   }
}

int
profile_file_drop_torn_line(int file)
{
   struct stat status;
   const int error = system_fstat(file, &status);
   if (error)
      return error;

   for (uint64_t end = status.st_size; end;) {
      const size_t length = end < sizeof(text) ? end : sizeof(text);
      if (system_read_at(file, text, length, end - length) != length)
         return -EIO;
      const char *line_end = memrchr(text, '\n', length);
      end -= line_end ? (size_t)(text + length - 1 - line_end) : length;
      if (line_end)
         return end == (uint64_t)status.st_size ? 0 : system_truncate(file, end);
   }
   return system_truncate(file, 0);
}

/* Reasons to keep a file that are not worth a message. */
static const char from_before_exec[] = "", of_this_run[] = "";

/* Without /proc there is no start time, and two sandboxes can have the same id. */
static bool
is_same_process(const struct process_identity *a, const struct process_identity *b)
{
   return a->started && a->started == b->started && a->pid == b->pid &&
          a->pid_namespace == b->pid_namespace;
}

/* NULL if the open file may be replaced. */
static const char *
reason_to_keep(struct output *output, const struct process_identity *writer,
               profile_file_veto *veto)
{
   const struct profile_file old = profile_file_inspect(output->file, 0);

   if (old.kind == PROFILE_FILE_OTHER)
      return "is not a profile";
   if (is_same_process(&old.writer, writer)) {
      if (old.has_records && !profile_file_drop_torn_line(output->file))
         system_write(output->file, PROFILE_EXEC_RECORD, strlen(PROFILE_EXEC_RECORD));
      return old.has_records ? from_before_exec : NULL;
   }
   if (old.kind == PROFILE_FILE_PROFILE && old.writer.launch == writer->launch)
      return of_this_run;
   if (profile_file_is_running(&old.writer))
      return "is being written by another process";
   return veto ? veto(output, &old) : NULL;
}

/* Leaves the file open and empty, or sets `error`, or else returns a reason as above. */
static const char *
try_name(struct output *output, const struct process_identity *writer, profile_file_veto *veto)
{
   struct stat status;

   if (!system_stat(output->path, &status) && !S_ISREG(status.st_mode)) {
      output_open(output, O_WRONLY);
      return NULL;
   }
   output_open(output, O_RDWR | O_CREAT);
   if (output->error)
      return NULL;

   const char *reason = reason_to_keep(output, writer, veto);
   if (reason)
      output_close(output);
   else
      output->error = -system_truncate(output->file, 0);
   return reason;
}

const char *
profile_file_create(struct output *output, const char *pattern,
                    const struct process_identity *writer, profile_file_veto *veto)
{
   const bool has_pid = profile_file_expand(output->path, pattern, (pid_t)writer->pid);
   const bool is_first = writer->launch == profile_file_launch_of(writer);
   char *const end = strchr(output->path, '\0');
   const char *first_reason = NULL;
   struct stat status;
   const bool is_device = !system_stat(output->path, &status) && S_ISCHR(status.st_mode);

   /* NAME.PID would only confuse where NAME has the id, or is /dev/null. */
   for (int turn = !has_pid && !is_first && !is_device; turn < MOST_NAMES; turn++) {
      if (turn)
         snprintf(end, PROFILE_SUFFIX_ROOM, ".%d", has_pid ? turn : (int)writer->pid);
      if (turn > 1 && !has_pid)
         snprintf(strchr(end, '\0'), PROFILE_SUFFIX_ROOM, ".%d", turn - 1);

      const char *reason = try_name(output, writer, veto);
      if (!reason)
         break;
      first_reason = turn ? first_reason : reason;
      turn += !turn && !has_pid && reason == from_before_exec;
   }
   if (!output->is_open && !output->error)
      output->error = EEXIST;
   if (!first_reason || !*first_reason)
      return NULL;
   snprintf(text, sizeof(text), "%.*s %s, so the profile goes to %s", (int)(end - output->path),
            output->path, first_reason, output->path);
   return text;
}
