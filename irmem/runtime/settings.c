#include "runtime/settings.h"

#include "record/memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct settings settings;

static bool name_is_claimed;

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

static const char *
absolute_pattern(const char *name)
{
   static char pattern[3 * PATH_MAX], folder[PATH_MAX];
   char *end = pattern;

   if (*name != '/' && getcwd(folder, sizeof(folder))) {
      for (const char *c = folder; *c; *end++ = *c++) {
         if (*c == '%')
            *end++ = '%';
      }
      *end++ = '/';
   }
   snprintf(end, PATH_MAX, "%s", name);
   return pattern;
}

bool
settings_read(void)
{
   if (!environ)
      return false;
   settings.on = flag("IR_MEM");
   if (!settings.on)
      return true;

   const char *out = variable("IR_MEM_OUT"), *owner = variable("IR_MEM_OUT_OWNER");
   const char *list = variable("IR_MEM_LIST"), *limit = variable("IR_MEM_MEMORY_LIMIT");
   settings.sources = flag("IR_MEM_SOURCES");
   settings.verify = flag("IR_MEM_VERIFY");
   settings.pattern = absolute_pattern(out ? out : "irmem.out.%p");
   settings.list = list ? memory_strdup(list) : NULL;
   settings.owner = owner ? (pid_t)strtol(owner, NULL, 10) : getpid();
   name_is_claimed = owner || !out || strstr(out, "%p");
   if (limit)
      memory_set_limit(strtoull(limit, NULL, 10));
   return true;
}

void
settings_claim_name(void)
{
   static char claim[48];
   size_t count = 0;

   if (name_is_claimed)
      return;
   while (environ[count])
      count++;
   char **larger = memory_alloc((count + 2) * sizeof(char *));
   if (!larger)
      return;

   snprintf(claim, sizeof(claim), "IR_MEM_OUT_OWNER=%d", (int)settings.owner);
   memcpy(larger, environ, count * sizeof(char *));
   larger[count] = claim;
   environ = larger;
}
