#include "profiles.h"

#include "farewell.h"
#include "reader/load/irmem/append_symbols.h"
#include "reader/model/memory.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "status.h"
#include "unprofiled.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct profiles {
   const char *pattern;
   /* The working folder, with a slash at its end. */
   const char *folder;
   char *list;
   bool debuginfod;
   struct symbols_appender *appender;
};

struct listed_profile {
   const char *path;
   off_t size;
};

static int
remove_list(struct profiles *profiles)
{
   unlink(profiles->list);
   return 0;
}

/* Empties the file unless it is worth keeping. It stays open, since that keeps it locked. */
static bool
claim_file(const char *path)
{
   /* A pipe is not opened, since its reader would take the closing for the end. */
   struct stat status;
   const bool is_special =
      stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
   const int file =
      is_special ? access(path, W_OK) : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
   if (file < 0) {
      warn("cannot write the profile %s", path);
      return false;
   }
   if (is_special && !S_ISBLK(status.st_mode))
      return true;

   const bool is_locked = !is_special && system_lock_byte(file, PROFILE_LOCK_RUN, false) == -EAGAIN;
   const enum profile_file_kind kind =
      is_special ? PROFILE_FILE_OTHER : profile_file_inspect(file).kind;
   if (is_locked || kind == PROFILE_FILE_IN_USE)
      warnx("another run is writing the profile %s; choose another name with -o", path);
   else if (kind == PROFILE_FILE_OTHER)
      warnx("%s is not a profile, and would be lost; choose another name with -o", path);
   else if (ftruncate(file, 0) != 0)
      warn("cannot write the profile %s", path);
   else
      return true;
   return false;
}

struct profiles *
profiles_prepare(void *ctx, const char *pattern, bool debuginfod)
{
   struct profiles *profiles = NEW(ctx, struct profiles);
   profiles->pattern = pattern;
   profiles->debuginfod = debuginfod;
   profiles->appender = symbols_appender_create(profiles, debuginfod);
   char *folder = getcwd(NULL, 0);
   profiles->folder = FORMAT(profiles, "%s/", folder && folder[1] ? folder : "");
   free(folder);

   /* Absolute paths, since the command may change its folder before it starts another. */
   char absolute[PROFILE_PATTERN_LIMIT];
   if (!profile_file_absolute_pattern(absolute, pattern))
      errx(STATUS_FAILED, "cannot write the profile in the working folder");
   setenv("IR_MEM_OUT", absolute, 1);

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

   char path[PATH_MAX];
   if (!profile_file_expand(path, pattern, 0) && !claim_file(path)) {
      talloc_free(profiles);
      exit(STATUS_FAILED);
   }
   return profiles;
}

bool
profiles_claim(struct profiles *profiles)
{
   setenv("IR_MEM_OUT_OWNER", FORMAT(profiles, "%d", getpid()), 1);

   char path[PATH_MAX];
   return !profile_file_expand(path, profiles->pattern, getpid()) || claim_file(path);
}

void
profiles_release(struct profiles *profiles, pid_t child)
{
   char path[PATH_MAX];
   profile_file_expand(path, profiles->pattern, child);
   struct stat status;
   if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
      unlink(path);
}

static int
compare_files(const void *left, const void *right)
{
   const struct listed_profile *a = left, *b = right;
   return a->size != b->size ? DESCENDING(a->size, b->size) : strcmp(a->path, b->path);
}

/* The listed profiles that are regular files with something in them, each once, largest first.
 * Returns false if nothing at all was listed.
 */
static bool
read_list(void *ctx, const struct profiles *profiles, struct listed_profile **files, size_t *count)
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
            (struct listed_profile){FORMAT(ctx, "%s", line), status.st_size};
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
   struct listed_profile *files;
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
   struct listed_profile *files;
   size_t count;
   read_list(scratch, profiles, &files, &count);
   /* The network is used only once the user has been told. */
   if (count > 0 && !profiles->debuginfod)
      symbols_read_ahead(profiles->appender, files[0].path);
   talloc_free(scratch);
}

static void
append_symbols(struct profiles *profiles, const char *const *paths, size_t count)
{
   const char *message = NULL;

   for (size_t i = 0, running = 0; i < count; i++) {
      const pid_t writer = symbols_append(profiles->appender, paths[i]);
      if (writer && ++running == 1)
         message =
            FORMAT(profiles, "process %d is still running, so %s has no symbols", writer, paths[i]);
      else if (writer)
         message =
            FORMAT(profiles, "%zu processes are still running, so their profiles have no symbols",
                   running);
   }
   if (message)
      warnx("%s", message);
}

void
profiles_finish(struct profiles *profiles)
{
   struct listed_profile *files;
   size_t count;
   if (!read_list(profiles, profiles, &files, &count))
      warnx("no profile was written: the recorder did not start in the command");

   if (profiles->debuginfod && count > 0)
      warnx("asking debuginfod for debug files, which can take minutes the first time");

   const char **paths = NEW_ARRAY(profiles, const char *, count);
   for (size_t i = 0; i < count; i++)
      paths[i] = files[i].path;
   append_symbols(profiles, paths, count);
   unprofiled_mark_profiles(profiles->list, paths, count);
   farewell_name_profiles(paths, count, profiles->folder);
}
