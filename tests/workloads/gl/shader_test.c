#include "shader_test.h"

#include <err.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int
compare_names(const FTSENT **a, const FTSENT **b)
{
   return strcmp((*a)->fts_name, (*b)->fts_name);
}

char **
shader_test_find(char *const *paths, size_t *count)
{
   FTS *walk = fts_open(paths, FTS_LOGICAL, compare_names);
   if (!walk)
      err(1, "%s", paths[0]);

   char **found = NULL;
   *count = 0;
   for (FTSENT *entry; (entry = fts_read(walk));) {
      if (entry->fts_errno)
         errx(1, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
      if (entry->fts_info != FTS_F || fnmatch("*.shader_test", entry->fts_name, 0) != 0)
         continue;
      found = reallocarray(found, *count + 1, sizeof(*found));
      if (!found)
         err(1, "%s", entry->fts_path);
      found[(*count)++] = strdup(entry->fts_path);
   }
   fts_close(walk);
   return found;
}

/* A section runs from its heading to the next line that starts with a bracket. */
static char *
copy_section(const char *path, const char *text, const char *heading)
{
   const char *start = strstr(text, heading);
   if (!start)
      errx(1, "%s has no %s section", path, heading);
   start += strlen(heading);
   start += strspn(start, "\r\n");
   const char *end = strstr(start, "\n[");
   return strndup(start, end ? (size_t)(end + 1 - start) : strlen(start));
}

struct shader_test
shader_test_read(const char *path)
{
   char *text = NULL;
   size_t capacity = 0;
   FILE *file = fopen(path, "r");
   if (!file || getdelim(&text, &capacity, '\0', file) < 0)
      err(1, "%s", path);
   fclose(file);

   struct shader_test test = {
      .vertex = copy_section(path, text, "[vertex shader]"),
      .fragment = copy_section(path, text, "[fragment shader]"),
   };
   free(text);
   return test;
}

void
shader_test_free(struct shader_test *test)
{
   free(test->vertex);
   free(test->fragment);
}
