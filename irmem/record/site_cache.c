#include "record/site_cache.h"

static bool
grow(struct site_cache *cache)
{
   struct site_cache larger = {.count = cache->count,
                               .capacity = cache->capacity ? cache->capacity * 2 : 128};
   larger.entries = memory_alloc(larger.capacity * sizeof(struct cached_site));
   if (!larger.entries)
      return false;

   for (size_t i = 0; i < cache->capacity; i++) {
      if (cache->entries[i].key)
         *site_cache_probe(&larger, cache->entries[i].key) = cache->entries[i];
   }
   memory_free(cache->entries, cache->capacity * sizeof(struct cached_site));
   *cache = larger;
   return true;
}

struct cached_site *
site_cache_add(struct site_cache *cache, uint64_t key, uint32_t site)
{
   if (cache->count * 2 >= cache->capacity && !grow(cache))
      return NULL;

   struct cached_site *entry = site_cache_probe(cache, key);
   *entry = (struct cached_site){.key = key, .site = site};
   cache->count++;
   return entry;
}

void
site_cache_hand_in(struct site_cache *cache)
{
   for (size_t i = 0; i < cache->capacity; i++) {
      struct cached_site *entry = &cache->entries[i];
      if (entry->allocations) {
         tables_site(entry->site)->allocations += entry->allocations;
         tables_site(entry->site)->bytes += entry->bytes;
         entry->allocations = entry->bytes = 0;
      }
   }
}

void
site_cache_clear(struct site_cache *cache)
{
   site_cache_hand_in(cache);
   memory_free(cache->entries, cache->capacity * sizeof(struct cached_site));
   *cache = (struct site_cache){0};
}
