#include "reader/model/memory.h"
#include "reader/model/profile.h"
#include "reader/symbols/symbols.h"

struct symbols_cache {
   struct symbols_module **modules; /* by id; NULL until a frame needs it */
   uint32_t count;
};

static bool
has_line(const struct frame *frame)
{
   return frame->place_count && frame->places[0].line;
}

static void
name_frame(struct profile *profile, uint32_t id, struct symbols_module *module)
{
   const struct frame *frame = &profile->frames[id];
   const struct symbols_place *places;
   size_t count = symbols_lookup(module, frame->offset, &places);
   if (!count || (frame->place_count && !places[0].line))
      return;

   profile_clear_places(profile, id);
   for (size_t i = 0; i < count; i++)
      profile_add_place(profile, id, places[i].function, places[i].file, places[i].line,
                        places[i].column);
}

struct symbols_cache *
symbols_cache_create(void *ctx)
{
   return NEW(ctx, struct symbols_cache);
}

void
symbolise_with(struct symbols_cache *cache, struct profile *profile,
               const struct symbols_options *options)
{
   while (cache->count < profile->module_count)
      *APPEND(cache, cache->modules, cache->count) = NULL;

   struct symbols_module **modules = cache->modules;
   for (uint32_t id = 1; id < profile->frame_count; id++) {
      uint32_t module = profile->frames[id].module;
      if (!module || has_line(&profile->frames[id]))
         continue;
      if (!modules[module])
         modules[module] = symbols_open(cache, profile->modules[module].path,
                                        profile->modules[module].build_id, options);
      name_frame(profile, id, modules[module]);
   }
   for (uint32_t i = 1; i < profile->module_count; i++) {
      if (modules[i] && symbols_warning(modules[i]))
         profile_note(profile, "%s.", symbols_warning(modules[i]));
   }
   profile->has_symbols = true;
}

void
symbolise(struct profile *profile, const struct symbols_options *options)
{
   struct symbols_cache *cache = symbols_cache_create(profile);

   symbolise_with(cache, profile, options);
   talloc_free(cache);
}
