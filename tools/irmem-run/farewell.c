#include "farewell.h"

#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <err.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A shell script can start hundreds of processes. */
enum {
   MAX_NAMED = 5
};

struct profiled_process {
   const char *program;
   bool has_compiled;
};

static const char *
base_name(const char *path)
{
   const char *name = strchr(path, '\0');

   while (name > path && name[-1] != '/' && name[-1] != '\\')
      name--;
   return name;
}

/* Every process of Wine's is its loader, with the Windows program as the first argument. */
static const char *
program_in_header(void *ctx, const char *line)
{
   json_t *header = json_loads(line, 0, NULL);
   const json_t *command = json_object_get(header, "command");
   const char *first = json_string_value(json_array_get(command, 0));
   const char *second = json_string_value(json_array_get(command, 1));
   const char *name = first ? base_name(first) : "";

   if (second && !strncmp(name, "wine", 4) && strcasestr(second, ".exe"))
      name = base_name(second);
   name = text_clean(ctx, name);
   json_decref(header);
   return name;
}

static struct profiled_process
read_process(void *ctx, const char *path)
{
   static const char *const records[] = {"{\"record\":\"shader\"", "{\"record\":\"compile"};
   struct profiled_process process = {"", false};
   FILE *file = fopen(path, "re");
   char *line = NULL;

   for (size_t room = 0, number = 0;
        file && !process.has_compiled && getline(&line, &room, file) > 0; number++) {
      if (number == 0)
         process.program = program_in_header(ctx, line);
      for (size_t i = 0; i < ARRAY_SIZE(records); i++)
         process.has_compiled |= !strncmp(line, records[i], strlen(records[i]));
   }
   free(line);
   if (file)
      fclose(file);
   return process;
}

static bool
has_ir(const char *path)
{
   void *ctx = NEW(NULL, char);
   const int file = system_open(path, O_RDONLY);
   const bool found = read_process(ctx, path).has_compiled || profile_file_has_ir(file);

   system_close(file);
   talloc_free(ctx);
   return found;
}

static const char *
shorten(const char *path, const char *folder)
{
   const size_t length = strlen(folder);
   return length > 1 && strncmp(path, folder, length) == 0 ? path + length : path;
}

void
farewell_name_profiles(const char *const *paths, size_t count, const char *folder)
{
   if (count == 1 && !has_ir(paths[0]))
      warnx("no IR was seen; %s is an ordinary heap profile", shorten(paths[0], folder));
   if (count == 1)
      warnx("to read the profile: irmem-report %s", shorten(paths[0], folder));
   if (count <= 1)
      return;

   struct profiled_process *processes = NEW_ARRAY(NULL, struct profiled_process, count);
   bool any_has_compiled = false;
   for (size_t i = 0; i < count; i++) {
      processes[i] = read_process(processes, paths[i]);
      any_has_compiled |= processes[i].has_compiled;
   }

   warnx("wrote %zu profiles, one for each process; %s", count,
         any_has_compiled ? "these compiled shaders, and the largest come first"
                          : "the largest come first");
   for (size_t i = 0, named = 0; i < count && named < MAX_NAMED; i++) {
      if (processes[i].has_compiled != any_has_compiled)
         continue;
      warnx("to read the profile of %s: irmem-report %s", processes[i].program,
            shorten(paths[i], folder));
      named++;
   }
   talloc_free(processes);
}
