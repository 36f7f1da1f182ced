#include "unprofiled.h"

#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "shared/base/system.h"

#include <err.h>
#include <jansson.h>
#include <stdio.h>

void
unprofiled_mark_profiles(int run_file, const char *const *paths, size_t count)
{
   void *ctx = NEW(NULL, char);
   char name[UNPROFILED_NAME_LIMIT] = "";

   system_read_at(run_file, name, sizeof(name) - 1, 0);
   const char *program = *name ? text_clean(ctx, name) : NULL;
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
