#include "profiles.h"

#include "load/irmem/append_symbols.h"
#include "model/memory.h"
#include "status.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A shell script can start hundreds of processes. */
enum {
   MAX_NAMED = 5
};

struct profiles {
   const char *pattern;
   /* The working folder, with a slash at its end. */
   const char *folder;
   char *list;
   bool debuginfod;
   struct symbols_appender *appender;
};

struct profile_file {
   const char *path;
   off_t size;
};

static int
remove_list(struct profiles *profiles)
{
   unlink(profiles->list);
   return 0;
}

static const char *
escape_percent(void *ctx, const char *text)
{
   char *escaped = NEW_ARRAY(ctx, char, 2 * strlen(text) + 1);
   for (char *out = escaped; *text; text++) {
      if (*text == '%')
         *out++ = '%';
      *out++ = *text;
   }
   return escaped;
}

static const char *
expand_pattern(struct profiles *profiles, pid_t pid)
{
   const char *path = "";
   for (const char *at = profiles->pattern; *at; at++) {
      const bool is_pid = at[0] == '%' && at[1] == 'p';
      if (is_pid || (at[0] == '%' && at[1] == '%'))
         at++;
      path = is_pid ? FORMAT(profiles, "%s%d", path, pid) : FORMAT(profiles, "%s%c", path, *at);
   }
   return path;
}

struct profiles *
profiles_prepare(void *ctx, const char *pattern, bool debuginfod)
{
   struct profiles *profiles = NEW(ctx, struct profiles);
   profiles->pattern = pattern;
   profiles->debuginfod = debuginfod;
   profiles->appender = symbols_appender_create(profiles, debuginfod);
   char *folder = getcwd(NULL, 0);
   if (!folder && pattern[0] != '/')
      err(STATUS_FAILED, "cannot write the profile in the working folder");
   profiles->folder = FORMAT(profiles, "%s/", folder && folder[1] ? folder : "");
   free(folder);

   /* Absolute paths, since the command may change its folder before it starts another. */
   const char *start = pattern[0] == '/' ? "" : escape_percent(profiles, profiles->folder);
   setenv("IR_MEM_OUT", FORMAT(profiles, "%s%s", start, pattern), 1);

   const char *temporary = getenv("TMPDIR");
   if (!temporary || temporary[0] != '/')
      temporary = "/tmp";
   profiles->list = FORMAT(profiles, "%s/irmem-run.XXXXXX", temporary);
   const int list = mkstemp(profiles->list);
   if (list < 0)
      err(STATUS_FAILED, "cannot make a temporary file in %s", temporary);
   close(list);
   talloc_set_destructor(profiles, remove_list);
   setenv("IR_MEM_LIST", profiles->list, 1);
   return profiles;
}

bool
profiles_claim(struct profiles *profiles)
{
   setenv("IR_MEM_OUT_OWNER", FORMAT(profiles, "%d", getpid()), 1);

   /* A pipe is not opened, since its reader would take the closing for the end. */
   const char *path = expand_pattern(profiles, getpid());
   struct stat status;
   const bool is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
   if ((is_pipe ? access(path, W_OK)
                : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) >= 0)
      return true;
   warn("cannot write the profile %s", path);
   return false;
}

void
profiles_release(struct profiles *profiles, pid_t child)
{
   const char *path = expand_pattern(profiles, child);
   struct stat status;
   if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
      unlink(path);
}

static int
compare_files(const void *left, const void *right)
{
   const struct profile_file *a = left, *b = right;
   return a->size != b->size ? DESCENDING(a->size, b->size) : strcmp(a->path, b->path);
}

/* The listed profiles that are regular files with something in them, each once, largest first.
 * Returns false if nothing at all was listed.
 */
static bool
read_list(void *ctx, const struct profiles *profiles, struct profile_file **files, size_t *count)
{
   *files = NULL;
   *count = 0;
   FILE *list = fopen(profiles->list, "re");
   if (!list)
      return false;

   char *line = NULL;
   size_t capacity = 0, lines = 0;
   for (; getline(&line, &capacity, list) > 0; lines++) {
      line[strcspn(line, "\n")] = '\0';
      struct stat status;
      if (stat(line, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
         continue;
      /* A process lists its profile again after an exec. */
      size_t known = 0;
      while (known < *count && strcmp((*files)[known].path, line) != 0)
         known++;
      if (known == *count)
         *APPEND(ctx, *files, *count) =
            (struct profile_file){FORMAT(ctx, "%s", line), status.st_size};
   }
   free(line);
   fclose(list);
   SORT(*files, *count, compare_files);
   return lines > 0;
}

off_t
profiles_size(struct profiles *profiles)
{
   void *scratch = NEW(profiles, char);
   struct profile_file *files;
   size_t count;
   read_list(scratch, profiles, &files, &count);
   off_t size = 0;
   for (size_t i = 0; i < count; i++)
      size += files[i].size;
   talloc_free(scratch);
   return size;
}

void
profiles_read_ahead(struct profiles *profiles)
{
   void *scratch = NEW(profiles, char);
   struct profile_file *files;
   size_t count;
   read_list(scratch, profiles, &files, &count);
   /* The network is used only once the user has been told. */
   if (count > 0 && !profiles->debuginfod)
      symbols_read_ahead(profiles->appender, files[0].path);
   talloc_free(scratch);
}

static const char *
shorten(const struct profiles *profiles, const char *path)
{
   const size_t length = strlen(profiles->folder);
   return length > 1 && strncmp(path, profiles->folder, length) == 0 ? path + length : path;
}

void
profiles_finish(struct profiles *profiles)
{
   struct profile_file *files;
   size_t count;
   if (!read_list(profiles, profiles, &files, &count))
      warnx("no profile was written: the recorder did not start in the command");

   if (profiles->debuginfod && count > 0)
      warnx("asking debuginfod for debug files, which can take minutes the first time");
   for (size_t i = 0; i < count; i++)
      symbols_append(profiles->appender, files[i].path);

   if (count > 1)
      warnx("wrote %zu profiles, one for each process; the largest come first", count);
   for (size_t i = 0; i < count && i < MAX_NAMED; i++)
      warnx("to read the profile: irmem-report %s", shorten(profiles, files[i].path));
}
