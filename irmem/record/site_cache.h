/* One thread's table from a hash of a stack and its circumstances to a site, with what the thread
 * has allocated there. It makes an allocation cost one look-up, with no shared write. */
#ifndef IRMEM_RECORD_SITE_CACHE_H
#define IRMEM_RECORD_SITE_CACHE_H

#include "record/tables.h"

struct cached_site {
   uint64_t key;
   uint64_t site : 26;
   uint64_t dull : 1; /* the runtime has looked at a block from here, and needs to see no more */
   uint64_t allocations : 37;
   uint64_t bytes;
   uint64_t next_key; /* what the thread looked up after this the last time */
};

struct site_cache {
   struct cached_site *entries;
   size_t count, capacity;
   struct cached_site *last;
};

/* The key's entry, or the empty one where it belongs. The cache must have entries. */
static inline struct cached_site *
site_cache_probe(const struct site_cache *cache, uint64_t key)
{
   for (size_t i = key;; i++) {
      struct cached_site *entry = &cache->entries[i & (cache->capacity - 1)];
      if (likely(entry->key == key) || !entry->key)
         return entry;
   }
}

static inline struct cached_site *
site_cache_find(const struct site_cache *cache, uint64_t key)
{
   struct cached_site *entry = likely(cache->count) ? site_cache_probe(cache, key) : NULL;
   return entry && entry->key ? entry : NULL;
}

/* A compiler allocates in much the same order every time, so the entry that will be wanted next can
 * be fetched from memory while the program runs. */
static inline void
site_cache_note_use(struct site_cache *cache, struct cached_site *entry)
{
   if (likely(cache->last))
      cache->last->next_key = entry->key;
   cache->last = entry;

   const struct cached_site *next = &cache->entries[entry->next_key & (cache->capacity - 1)];
   __builtin_prefetch(next, 1);
   __builtin_prefetch(next + 1, 1);
}

/* NULL when memory runs out. */
struct cached_site *site_cache_add(struct site_cache *cache, uint64_t key, uint32_t site);

/* Moves the counts into the shared sites. Needs tables_lock. */
void site_cache_hand_in(struct site_cache *cache);

/* Hands in and forgets everything. Needs tables_lock. */
void site_cache_clear(struct site_cache *cache);

#endif
