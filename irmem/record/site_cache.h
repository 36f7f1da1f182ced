/* One thread's table from a hash of a stack and its circumstances to a site, with what the thread
 * has allocated there. It makes an allocation cost one look-up, with no shared write.
 *
 * A compiler allocates in much the same order every time. So entries lie in the order in which they
 * were first met, and each remembers two that have followed it, which are tried before the index.
 */
#ifndef IRMEM_RECORD_SITE_CACHE_H
#define IRMEM_RECORD_SITE_CACHE_H

#include "record/tables.h"

struct cached_site {
   uint64_t key;
   uint64_t site : 26;
   uint64_t dull : 1; /* the runtime has looked at a block from here, and needs to see no more */
   uint64_t allocations : 37;
   uint64_t bytes;
   uint32_t followers[2];
};

struct site_cache {
   VECTOR(struct cached_site) entries; /* from 1 */
   struct map index;
   uint32_t last;
};

/* NULL if the key is new. An entry stays where it is until one is added. */
struct cached_site *site_cache_find(const struct site_cache *cache, uint64_t key);

/* The same, for the thread's next allocation. */
static inline struct cached_site *
site_cache_follow(struct site_cache *cache, uint64_t key)
{
   struct cached_site *entries = cache->entries.items;
   if (unlikely(!entries))
      return NULL;

   uint32_t *followers = entries[cache->last].followers;
   uint32_t id = followers[entries[followers[0]].key != key];
   if (unlikely(entries[id].key != key)) {
      if (!(id = map_get(&cache->index, key)))
         return NULL;
      followers[1] = followers[0];
      followers[0] = id;
   }
   __builtin_prefetch(&entries[entries[id].followers[0]], 1);
   __builtin_prefetch(&entries[entries[id].followers[1]], 1);
   cache->last = id;
   return &entries[id];
}

/* NULL when memory runs out. */
struct cached_site *site_cache_add(struct site_cache *cache, uint64_t key, uint32_t site);

/* Moves the counts into the shared sites. Needs tables_lock. */
void site_cache_hand_in(struct site_cache *cache);

/* Hands in and forgets everything. Needs tables_lock. */
void site_cache_clear(struct site_cache *cache);

#endif
