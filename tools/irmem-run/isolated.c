#include "isolated.h"

#include "reader/model/memory.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct isolated_process {
   int64_t started, pid_namespace;
   char name[32];
} * noted;
static size_t noted_count;

/* 0 if the process has ended. */
static int64_t
namespace_of(void *ctx, const char *process, const char *kind)
{
   struct stat status;
   return stat(FORMAT(ctx, "%s/ns/%s", process, kind), &status) ? 0 : (int64_t)status.st_ino;
}

/* A recorder's sign for irmem-live says where its ledger is. */
static bool
has_private_ledger(void *ctx, const char *process)
{
   FILE *maps = fopen(FORMAT(ctx, "%s/maps", process), "re");
   const char *sign = NULL;
   char *line = NULL;

   for (size_t room = 0; maps && !sign && getline(&line, &room, maps) > 0;)
      sign = strstr(line, "/memfd:irmem-ledger ");
   const bool is_private = sign && strstr(sign, "/mem ");
   free(line);
   if (maps)
      fclose(maps);
   return is_private;
}

static void
note_if_isolated(void *ctx, const char *process, pid_t pid)
{
   if (namespace_of(ctx, process, "net") == namespace_of(ctx, "/proc/self", "net"))
      return;

   struct isolated_process found = {system_process_start(pid), namespace_of(ctx, process, "pid"),
                                    ""};
   for (size_t i = 0; i < noted_count; i++) {
      if (noted[i].started == found.started && noted[i].pid_namespace == found.pid_namespace)
         return;
   }
   system_read_text(FORMAT(ctx, "%s/comm", process), found.name, sizeof(found.name));
   found.name[strcspn(found.name, "\n")] = '\0';
   if (found.started && found.pid_namespace && has_private_ledger(ctx, process))
      *APPEND(NULL, noted, noted_count) = found;
}

void
isolated_look(pid_t pid)
{
   void *scratch = NEW(NULL, char);
   const char *process = FORMAT(scratch, "/proc/%d", (int)pid);
   glob_t lists = {0};

   note_if_isolated(scratch, process, pid);
   glob(FORMAT(scratch, "%s/task/*/children", process), GLOB_NOSORT, NULL, &lists);
   for (size_t i = 0; i < lists.gl_pathc; i++) {
      char children[1024], *rest = children;
      system_read_text(lists.gl_pathv[i], children, sizeof(children));
      for (long child; (child = strtol(rest, &rest, 10)) > 0 && *rest == ' ';)
         isolated_look((pid_t)child);
   }
   globfree(&lists);
   talloc_free(scratch);
}

static bool
has_profile(const struct isolated_process *process, struct profile_list list)
{
   bool found = false;

   for (size_t i = 0; i < list.count && !found; i++) {
      const int file = system_open(list.paths[i], O_RDONLY);
      const struct process_identity writer = profile_file_inspect(file, 0).writer;
      system_close(file);
      found = writer.started == process->started && writer.pid_namespace == process->pid_namespace;
   }
   return found;
}

const char *
isolated_find_missing(struct profile_list list)
{
   for (size_t i = 0; i < noted_count; i++) {
      if (!has_profile(&noted[i], list))
         return noted[i].name;
   }
   return NULL;
}
