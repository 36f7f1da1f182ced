#include "folders.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "reader/model/memory.h"

/* By its name and not its content, so that a damaged profile is refused and not passed over. The
 * profile of a child process has its id appended, and an archive its suffix. */
static int
is_profile(const struct dirent *entry)
{
   return fnmatch("@(*.irmem|irmem.out)*(.+([0-9]))?(.gz|.bz2|.xz|.zst)", entry->d_name,
                  FNM_EXTMATCH | FNM_PERIOD) == 0;
}

void
add_profiles(const void *context, struct list *list, const char *path)
{
   struct dirent **entries;
   const int count = strcmp(path, "-") != 0 ? scandir(path, &entries, is_profile, versionsort) : -1;
   if (count < 0) {
      *APPEND(context, list->items, list->count) = path;
      return;
   }

   const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
   for (int i = 0; i < count; i++) {
      *APPEND(context, list->items, list->count) =
         FORMAT(context, "%s%s%s", path, separator, entries[i]->d_name);
      free(entries[i]);
   }
   free(entries);
   if (!count)
      refuse("the folder %s has no profile named *.irmem or irmem.out.*", path);
}
