#include "stale.h"

#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "reader/model/memory.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"

/* A pipe can be read only once. Its launch is 0, as is that of an older or compressed profile. */
static struct profile_file
read_header(const char *path)
{
   struct stat status;
   if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
      return (struct profile_file){0};

   const int file = system_open(path, O_RDONLY);
   const struct profile_file header = profile_file_inspect(file, 0);
   system_close(file);
   return header;
}

/* The index of the file that has replaced the first profile of this child's run, or `count`. */
static uint32_t
find_replacement(const struct list *files, const struct profile_file *headers, uint32_t child)
{
   const int64_t launch = headers[child].writer.launch;
   uint32_t found = files->count;

   for (uint32_t i = 0; launch && i < files->count; i++) {
      const size_t length = strlen(files->items[i]);
      if (headers[i].is_first && headers[i].writer.launch == launch)
         return files->count;
      if (headers[i].is_first && headers[i].writer.launch &&
          !strncmp(files->items[child], files->items[i], length) &&
          !fnmatch("+(.+([0-9]))", files->items[child] + length, FNM_EXTMATCH))
         found = i;
   }
   return found;
}

void
leave_out_stale_profiles(struct list *files)
{
   struct profile_file *headers = NEW_ARRAY(NULL, struct profile_file, files->count);
   const char **kept = NEW_ARRAY(headers, const char *, files->count);
   uint32_t kept_count = 0;

   for (uint32_t i = 0; i < files->count; i++)
      headers[i] = read_header(files->items[i]);
   for (uint32_t i = 0; i < files->count; i++) {
      const uint32_t replacement = find_replacement(files, headers, i);
      if (replacement == files->count)
         kept[kept_count++] = files->items[i];
      else
         warnx("leaving out %s, which is of another run than %s", files->items[i],
               files->items[replacement]);
   }
   for (files->count = 0; files->count < kept_count; files->count++)
      files->items[files->count] = kept[files->count];
   talloc_free(headers);
}
