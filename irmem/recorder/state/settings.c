#include "recorder/state/settings.h"

#include "shared/base/memory.h"
#include "shared/base/profile_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct settings settings;

#define OUT_ENTRY "IR_MEM_OUT="
#define OWNER_ENTRY "IR_MEM_OUT_OWNER="

static char out_entry[sizeof(OUT_ENTRY) + PROFILE_PATTERN_LIMIT] = OUT_ENTRY;

/* Not getenv, which a program can replace: bash does, and allocates in it. */
static const char *
variable(const char *name)
{
   size_t length = strlen(name);

   for (char **entry = environ; *entry && !getauxval(AT_SECURE); entry++) {
      if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
         return (*entry)[length + 1] ? *entry + length + 1 : NULL;
   }
   return NULL;
}

static bool
flag(const char *name)
{
   const char *value = variable(name);
   return value && strcmp(value, "0") != 0;
}

/* They are run from the shell in which the variables were exported, and not to be profiled. */
static bool
is_one_of_our_tools(void)
{
   const char *name = program_invocation_short_name;
   return !strcmp(name, "irmem-report") || !strcmp(name, "irmem-run") ||
          !strcmp(name, "irmem-live");
}

bool
settings_read(void)
{
   if (!environ)
      return false;

   const char *out = variable("IR_MEM_OUT"), *owner = variable("IR_MEM_OUT_OWNER");
   const char *limit = variable("IR_MEM_MEMORY_LIMIT");
   if (!flag("IR_MEM"))
      return true;

   const struct process_identity self = profile_file_identify_self();
   settings.launch = owner ? strtoll(owner, NULL, 10) : self.launch;
   settings.owner = settings.launch == self.launch ? getpid() : 0;
   settings.ledgers = variable("IR_MEM_LEDGERS");
   settings.no_children = flag("IR_MEM_NO_CHILDREN");
   settings.on =
      (settings.owner || !settings.no_children) && (settings.ledgers || !is_one_of_our_tools());
   if (!settings.on)
      return true;

   settings.sources = flag("IR_MEM_SOURCES");
   settings.long_pauses = flag("IR_MEM_LONG_PAUSES");
   settings.verify = flag("IR_MEM_VERIFY");
   settings.pattern = out_entry + strlen(OUT_ENTRY);
   profile_file_absolute_pattern(out_entry + strlen(OUT_ENTRY), out ? out : "irmem.out.%p");
   if (limit) {
      settings.memory_limit = strtoul(limit, NULL, 10);
      memory_set_limit(settings.memory_limit);
   }
   const char *socket = variable("WINESERVERSOCKET");
   settings.wine_socket = socket ? (int)strtol(socket, NULL, 10) : 0;
   return true;
}

/* Not setenv, which allocates. */
void
settings_pass_on(void)
{
   static char owner_entry[sizeof(OWNER_ENTRY) + 24];
   const char *out = variable("IR_MEM_OUT");
   size_t count = 0;

   if (out && *out == '/' && variable("IR_MEM_OUT_OWNER"))
      return;
   while (environ[count])
      count++;
   char **entries = memory_alloc((count + 3) * sizeof(char *)), **end = entries;
   if (!entries)
      return;

   for (char **entry = environ; *entry; entry++) {
      if (strncmp(*entry, OUT_ENTRY, strlen(OUT_ENTRY)) != 0 &&
          strncmp(*entry, OWNER_ENTRY, strlen(OWNER_ENTRY)) != 0)
         *end++ = *entry;
   }
   snprintf(owner_entry, sizeof(owner_entry), OWNER_ENTRY "%lld", (long long)settings.launch);
   end[0] = out_entry;
   end[1] = owner_entry;
   environ = entries;
}
