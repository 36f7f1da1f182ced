#include "reader/model/source.h"

#include <inttypes.h>
#include <string.h>

#include "reader/model/memory.h"

static bool
is_called(const struct unit *unit, const char *which)
{
   char name[24];
   snprintf(name, sizeof(name), "%" PRId64, unit->self.name);
   return unit->source_hash && (!strcmp(which, name) || !strcmp(which, unit->source_hash));
}

char *
source_write(const struct profile *profile, const char *which, FILE *file)
{
   const struct unit *found = NULL;
   for (uint32_t i = 1; i < profile->unit_count; i++) {
      const struct unit *unit = &profile->units[i];
      if (!is_called(unit, which))
         continue;
      if (found && found->source_hash != unit->source_hash)
         return FORMAT(profile,
                       "several shaders had the name %s; give a source hash, such as %s or %s",
                       which, found->source_hash, unit->source_hash);
      if (!found || !found->source)
         found = unit;
   }

   if (!found)
      return FORMAT(profile,
                    "no shader with a source has the name or hash '%s'; --by shader lists them",
                    which);
   if (!found->source)
      return FORMAT(profile, "the profile holds no shader sources; record with irmem-run --sources "
                             "or IR_MEM_SOURCES=1");
   fputs(found->source, file);
   return NULL;
}
