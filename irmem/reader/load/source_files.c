#include "reader/load/source_files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "shared/base/hash.h"

#define LARGEST_SOURCE (32 << 20) /* so that a trace beside the shaders is not read */

static void
add_hash(json_t *names, const char *text, size_t size, const char *name)
{
   char key[17];
   snprintf(key, sizeof(key), "%016" PRIx64, hash_bytes(HASH_BYTES_START, text, size));
   if (size && !json_object_get(names, key))
      json_object_set_new(names, key, json_string(name));
}

/* A section runs from the line after "[... shader]" to the next line that starts with '['. Some
 * runners skip the blank lines at its start. */
static void
add_sections(json_t *names, const char *text, const char *name)
{
   for (const char *at = text; (at = strstr(at, " shader]")); at++) {
      const char *start = strchrnul(at, '\n'), *next = strstr(start, "\n[");
      const char *end = next ? next + 1 : start + strlen(start);
      start += *start != '\0';
      add_hash(names, start, (size_t)(end - start), name);
      start = MIN(start + strspn(start, "\r\n"), end);
      add_hash(names, start, (size_t)(end - start), name);
   }
}

static void
add_text(json_t *names, const char *text, size_t size, const char *name)
{
   add_hash(names, text, size, name);
   if (fnmatch("*.shader_test", name, 0) == 0)
      add_sections(names, text, name);
}

/* A checkout with other line ends has the same shaders. */
static void
add_file(json_t *names, const char *path, size_t size, const char *name)
{
   FILE *file = fopen(path, "re");
   if (!file)
      return;
   char *text = NEW_ARRAY(NULL, char, size + 1);
   size = fread(text, 1, size, file);
   fclose(file);
   name = text_clean(text, name);
   add_text(names, text, size, name);

   size_t kept = 0;
   for (size_t i = 0; i < size; i++) {
      if (text[i] != '\r' || text[i + 1] != '\n')
         text[kept++] = text[i];
   }
   text[kept] = '\0';
   if (kept < size)
      add_text(names, text, kept, name);
   talloc_free(text);
}

static int
is_visible(const struct dirent *entry)
{
   return entry->d_name[0] != '.';
}

/* A name is a path without its first `skipped` bytes. */
static bool
add_folder(json_t *names, const char *folder, size_t skipped)
{
   struct dirent **entries;
   int count = scandir(folder, &entries, is_visible, versionsort);
   for (int i = 0; i < count; i++) {
      char *path = FORMAT(NULL, "%s/%s", folder, entries[i]->d_name);
      struct stat status;
      /* A link to a folder could lead in a circle. */
      if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
         add_folder(names, path, skipped);
      else if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
               status.st_size <= LARGEST_SOURCE)
         add_file(names, path, (size_t)status.st_size, path + skipped);
      talloc_free(path);
      free(entries[i]);
   }
   if (count >= 0)
      free(entries);
   return count >= 0;
}

char *
source_files_add(const void *context, json_t *names, const char *folder)
{
   return add_folder(names, folder, strlen(folder) + 1) ? NULL
                                                        : FORMAT(context, "%s", strerror(errno));
}
