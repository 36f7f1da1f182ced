#include "record/site_cache.h"

struct cached_site *
site_cache_find(const struct site_cache *cache, uint64_t key)
{
   const uint32_t id = map_get(&cache->index, key);
   return id ? &cache->entries.items[id] : NULL;
}

struct cached_site *
site_cache_add(struct site_cache *cache, uint64_t key, uint32_t site)
{
   const size_t id = cache->entries.count ? cache->entries.count : 1;
   uint32_t *indexed = vector_reserve(&cache->entries, id + 1) ? map_at(&cache->index, key) : NULL;
   if (!indexed)
      return NULL;

   *indexed = id;
   cache->entries.count = id + 1;
   cache->entries.items[id] = (struct cached_site){.key = key, .site = site};
   return &cache->entries.items[id];
}

void
site_cache_hand_in(struct site_cache *cache)
{
   for (size_t i = 1; i < cache->entries.count; i++) {
      struct cached_site *entry = &cache->entries.items[i];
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
   vector_free(&cache->entries);
   map_free(&cache->index);
   cache->last = 0;
}
