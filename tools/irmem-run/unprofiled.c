#include "unprofiled.h"

#include "isolated.h"
#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "shared/base/system.h"
#include "shared/ledger/run_file.h"

#include <err.h>
#include <jansson.h>
#include <stdio.h>

static void
mark_incomplete(struct profile_list list, const char *reason, const char *remedy)
{
   json_t *end = json_pack("{ss sb ss}", "record", "end", "complete", 0, "reason", reason);

   warnx("%s, so this run's profiles are incomplete; %s", reason, remedy);
   for (size_t i = 0; i < list.count; i++) {
      FILE *file = fopen(list.paths[i], "ae");
      if (file) {
         json_dumpf(end, file, JSON_COMPACT);
         fputc('\n', file);
      }
      if (!file || fclose(file) != 0)
         warn("cannot mark %s as incomplete", list.paths[i]);
   }
   json_decref(end);
}

void
unprofiled_mark_profiles(int run_file, struct profile_list list)
{
   void *ctx = NEW(NULL, char);
   const char *isolated = isolated_find_missing(list);
   char name[UNPROFILED_NAME_LIMIT] = "", lost[RUN_FILE_LOST_NAME_SIZE] = "";

   if (system_read_at(run_file, name, sizeof(name) - 1, 0) && *name)
      mark_incomplete(list, FORMAT(ctx, "%s " UNPROFILED_REASON, text_clean(ctx, name)),
                      UNPROFILED_REMEDY);
   if (system_read_at(run_file, lost, sizeof(lost) - 1, RUN_FILE_LOST_NAME) && *lost)
      mark_incomplete(
         list, FORMAT(ctx, "a process of %s could not begin its profile", text_clean(ctx, lost)),
         "each needs one free descriptor as it starts");
   if (isolated)
      mark_incomplete(
         list,
         FORMAT(ctx, "the profile of %s could not leave its sandbox", text_clean(ctx, isolated)),
         "let the sandbox share the network, or write to the profile's folder");
   talloc_free(ctx);
}
