#include "profiles.h"

#include "reader/model/memory.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"
#include "status.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct found_profile {
   const char *path;
   off_t size;
   struct profile_file header;
};

/* Checks that the file may be replaced, and leaves it as it is. It stays open, since that keeps it
 * locked, and keeps the reader of a pipe from seeing an end after each write. */
static bool
claim_file(const char *path)
{
   struct stat status;
   const bool is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
   const int file =
      open(path, (is_pipe ? O_WRONLY : O_RDWR) | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
   if (file < 0 || fstat(file, &status) != 0) {
      warn("cannot write the profile %s", path);
      return false;
   }
   if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode))
      return true;

   const bool is_locked = system_lock_byte(file, PROFILE_LOCK_RUN, false) == -EAGAIN;
   const struct profile_file old = profile_file_inspect(file, 0);
   if (is_locked || profile_file_is_running(&old.writer))
      warnx("another run is writing the profile %s; choose another name with -o", path);
   else if (old.kind == PROFILE_FILE_OTHER || S_ISBLK(status.st_mode))
      warnx("%s is not a profile, and would be lost; choose another name with -o", path);
   else
      return true;
   return false;
}

struct profiles *
profiles_prepare(void *ctx, const char *pattern, bool debuginfod)
{
   struct profiles *profiles = NEW(ctx, struct profiles);
   profiles->debuginfod = debuginfod;
   char *folder = getcwd(NULL, 0);
   profiles->folder = FORMAT(profiles, "%s/", folder && folder[1] ? folder : "");
   free(folder);

   /* Absolute paths, since the command may change its folder before it starts another. */
   char absolute[PROFILE_PATTERN_LIMIT];
   if (!profile_file_absolute_pattern(absolute, pattern))
      errx(STATUS_FAILED, "cannot write the profile in the working folder");
   setenv("IR_MEM_OUT", absolute, 1);
   profiles->pattern = FORMAT(profiles, "%s", absolute);

   char path[PATH_MAX];
   if (!profile_file_expand(path, pattern, 0) && !claim_file(path))
      exit(STATUS_FAILED);
   return profiles;
}

bool
profiles_claim(struct profiles *profiles)
{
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
   const struct found_profile *a = left, *b = right;
   return a->size != b->size ? DESCENDING(a->size, b->size) : strcmp(a->path, b->path);
}

/* Matches every name that profile_file_create() can give, and others. */
static const char *
glob_of_pattern(void *ctx, const char *pattern)
{
   char *text = NEW_ARRAY(ctx, char, 2 * strlen(pattern) + 2), *end = text;

   for (const char *c = pattern; *c; c++) {
      const bool is_pid = !strncmp(c, "%p", 2);
      c += is_pid || !strncmp(c, "%%", 2);
      if (strchr("*?[\\", *c))
         *end++ = '\\';
      *end++ = *(is_pid ? "*" : c);
   }
   *end = '*';
   return text;
}

/* Whether profile_file_create() gives that name to a process with that id. */
static bool
is_named_for(const char *path, const char *pattern, pid_t pid)
{
   char name[PATH_MAX];
   const bool has_pid = profile_file_expand(name, pattern, pid);
   if (strncmp(path, name, strlen(name)) != 0)
      return false;

   char *rest = (char *)path + strlen(name);
   if (*rest && !has_pid && (*rest != '.' || strtol(rest + 1, &rest, 10) != pid))
      return false;
   return !*rest || (*rest == '.' && strtol(rest + 1, &rest, 10) > 0 && !*rest);
}

/* Of kind PROFILE_FILE_EMPTY unless it is a regular file. */
static struct found_profile
inspect(void *ctx, const char *path)
{
   struct stat status;
   if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
      return (struct found_profile){0};

   const int file = system_open(path, O_RDONLY);
   const struct profile_file header = profile_file_inspect(file, 0);
   system_close(file);
   return (struct found_profile){FORMAT(ctx, "%s", path), status.st_size, header};
}

/* The profiles of any run that are named after the pattern. */
static struct found_profile *
find_all(void *ctx, const char *pattern, size_t *count)
{
   struct found_profile *found = NULL;
   glob_t names = {0};

   *count = 0;
   glob(glob_of_pattern(ctx, pattern), GLOB_NOSORT, NULL, &names);
   for (size_t i = 0; i < names.gl_pathc; i++) {
      const struct found_profile file = inspect(ctx, names.gl_pathv[i]);
      if (file.header.kind == PROFILE_FILE_PROFILE &&
          is_named_for(file.path, pattern, (pid_t)file.header.writer.pid))
         *APPEND(ctx, found, *count) = file;
   }
   globfree(&names);
   return found;
}

void
profiles_adopt(struct profiles *profiles, const char *path)
{
   for (size_t i = 0; i < profiles->adopted_count; i++) {
      if (!strcmp(profiles->adopted[i], path))
         return;
   }
   *APPEND(profiles, profiles->adopted, profiles->adopted_count) = FORMAT(profiles, "%s", path);
}

struct profile_list
profiles_list(void *ctx, const struct profiles *profiles, int64_t launch)
{
   size_t count;
   struct found_profile *found = find_all(ctx, profiles->pattern, &count);

   for (size_t i = 0; i < profiles->adopted_count; i++) {
      const struct found_profile file = inspect(ctx, profiles->adopted[i]);
      if (file.header.kind == PROFILE_FILE_PROFILE &&
          !is_named_for(file.path, profiles->pattern, (pid_t)file.header.writer.pid))
         *APPEND(ctx, found, count) = file;
   }
   SORT(found, count, compare_files);

   struct profile_list list = {.paths = NEW_ARRAY(ctx, const char *, count),
                               .sizes = NEW_ARRAY(ctx, off_t, count)};

   for (size_t i = 0; i < count; i++) {
      if (found[i].header.writer.launch == launch) {
         list.paths[list.count] = found[i].path;
         list.sizes[list.count++] = found[i].size;
      }
   }
   return list;
}

off_t
profiles_size(const struct profiles *profiles, int64_t launch)
{
   void *scratch = NEW(NULL, char);
   const struct profile_list list = profiles_list(scratch, profiles, launch);
   off_t size = 0;

   for (size_t i = 0; i < list.count; i++)
      size += list.sizes[i];
   talloc_free(scratch);
   return size;
}

/* The file is looked at again under its lock, since a process of this run may be taking it. The
 * run's own name is only emptied: it holds the run's lock. */
static void
remove_if_stale(const char *path, bool is_own_name, int64_t launch)
{
   struct output output = {0};

   strcpy(output.path, path);
   output_open(&output, O_RDWR);
   if (output.error)
      return;

   const struct profile_file old = profile_file_inspect(output.file, 0);
   if (old.kind == PROFILE_FILE_PROFILE && old.writer.launch != launch &&
       !profile_file_is_running(&old.writer) &&
       (is_own_name ? ftruncate(output.file, 0) : unlink(path)) != 0)
      warn("cannot remove %s, which is of an earlier run", path);
   output_close(&output);
}

/* Whether an earlier run was given another name, such as `FILE.%p`, whose files only look like
 * those of FILE's children. Its first process then has FILE.PID, and not FILE. */
static bool
has_own_pattern(const struct found_profile *found, size_t count, size_t name_length, int64_t launch)
{
   for (size_t i = 0; i < count; i++) {
      const char *suffix = found[i].path + name_length;
      if (found[i].header.is_first && found[i].header.writer.launch == launch && *suffix &&
          !strchr(suffix + 1, '.'))
         return true;
   }
   return false;
}

void
profiles_remove_stale(const struct profiles *profiles, int64_t launch)
{
   char name[PATH_MAX];
   if (profile_file_expand(name, profiles->pattern, 0))
      return;

   void *scratch = NEW(NULL, char);
   size_t count;
   const struct found_profile *found = find_all(scratch, profiles->pattern, &count);
   for (size_t i = 0; i < count; i++) {
      const char *suffix = found[i].path + strlen(name);
      if (!*suffix || !has_own_pattern(found, count, strlen(name), found[i].header.writer.launch))
         remove_if_stale(found[i].path, !*suffix, launch);
   }
   talloc_free(scratch);
}
