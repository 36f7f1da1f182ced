#include "report/shaders.h"

#include <inttypes.h>
#include <string.h>

#include "model/memory.h"

static int
order_shaders(const void *left, const void *right)
{
   const struct shader *a = left, *b = right;
   int order = DESCENDING(a->bytes, b->bytes);
   if (!order)
      order = DESCENDING(b->name, a->name);
   if (!order)
      order = DESCENDING(b->program, a->program);
   return order ? order : strcmp(a->stage, b->stage);
}

struct shader_list
shaders_by_size(const void *context, const struct profile *profile)
{
   struct shader_list list = {.count = profile->shader_count - 1};
   list.items = NEW_ARRAY(context, struct shader, list.count);
   memcpy(list.items, profile->shaders + 1, list.count * sizeof(struct shader));
   SORT(list.items, list.count, order_shaders);
   list.median = list.count ? &list.items[list.count / 2] : NULL;
   return list;
}

static bool
is_called(const struct shader *shader, const char *which)
{
   char name[24];
   snprintf(name, sizeof(name), "%" PRId64, shader->name);
   return shader->source_hash && (!strcmp(which, name) || !strcmp(which, shader->source_hash));
}

char *
shaders_write_source(const void *context, const struct profile *profile, const char *which,
                     FILE *file)
{
   const struct shader *found = NULL;
   for (uint32_t i = 1; i < profile->shader_count; i++) {
      const struct shader *shader = &profile->shaders[i];
      if (!is_called(shader, which))
         continue;
      if (found && found->source_hash != shader->source_hash)
         return FORMAT(context,
                       "several shaders had the name %s; give a source hash, such as %s or %s",
                       which, found->source_hash, shader->source_hash);
      if (!found || !found->source)
         found = shader;
   }

   if (!found)
      return FORMAT(context,
                    "no shader with a source has the name or hash '%s'; --by shader lists them",
                    which);
   if (!found->source)
      return FORMAT(context, "the profile holds no shader sources; record with irmem-run --sources "
                             "or IR_MEM_SOURCES=1");
   fputs(found->source, file);
   return NULL;
}
