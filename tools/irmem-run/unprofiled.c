#include "unprofiled.h"

#include "reader/model/memory.h"
#include "reader/model/text.h"

#include <err.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The name of the first such program, or NULL. */
static const char *
find_program(void *ctx, const char *list_path)
{
   FILE *list = fopen(list_path, "re");
   const char *program = NULL;
   char *line = NULL;

   for (size_t room = 0; list && !program && getline(&line, &room, list) > 0;) {
      line[strcspn(line, "\n")] = '\0';
      if (!strncmp(line, UNPROFILED_MARK, strlen(UNPROFILED_MARK)))
         program = text_clean(ctx, line + strlen(UNPROFILED_MARK));
   }
   free(line);
   if (list)
      fclose(list);
   return program;
}

void
unprofiled_mark_profiles(const char *list, const char *const *paths, size_t count)
{
   void *ctx = NEW(NULL, char);
   const char *program = find_program(ctx, list);

   if (program)
      warnx("%s " UNPROFILED_REASON ", so this run's profiles are incomplete; " UNPROFILED_REMEDY,
            program);
   for (size_t i = 0; program && i < count; i++) {
      json_t *end = json_pack("{ss sb ss}", "record", "end", "complete", 0, "reason",
                              FORMAT(ctx, "%s " UNPROFILED_REASON, program));
      FILE *file = fopen(paths[i], "ae");
      if (file) {
         json_dumpf(end, file, JSON_COMPACT);
         fputc('\n', file);
      }
      if (!file || fclose(file) != 0)
         warn("cannot mark %s as incomplete", paths[i]);
      json_decref(end);
   }
   talloc_free(ctx);
}
