#include "shared/base/profile_file.h"

#include "shared/base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

struct profile_file
profile_file_inspect(int file)
{
   static const char start[] = "{\"record\":\"header\",\"format\":\"irmem\"";

   if (!read_text_at(file, 0))
      return (struct profile_file){.kind = PROFILE_FILE_EMPTY};
   if (strncmp(text, start, sizeof(start) - 1) != 0)
      return (struct profile_file){.kind = PROFILE_FILE_OTHER};

   char *header_end = strchrnul(text, '\n');
   struct profile_file profile = {PROFILE_FILE_OLD, *header_end && header_end[1], 0, ""};
   *header_end = '\0';
   profile.run = strtoll(value_after(",\"run\":"), NULL, 10);

   const pid_t pid = (pid_t)strtol(value_after(",\"pid\":"), NULL, 10);
   const int64_t started = strtoll(value_after(",\"started\":"), NULL, 10);
   if (pid > 0 && started == system_process_start(pid))
      profile.kind = pid == getpid() ? PROFILE_FILE_OWN
                     : started       ? PROFILE_FILE_IN_USE
                                     : profile.kind;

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
