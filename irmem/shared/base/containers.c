#include "shared/base/containers.h"

#include <string.h>

bool
vector_grow(void *items, size_t *bytes, size_t needed)
{
   size_t size = *bytes ? *bytes : 64;

   /* Room that is never touched is free, except where address space is scarce. */
   do
      size += sizeof(void *) == 4 && size >= 1 << 20 ? size >> 20 << 17 : size;
   while (size <= needed);

   void *memory;
   memcpy(&memory, items, sizeof(memory));
   memory = memory_grow(memory, *bytes, size);
   if (!memory)
      return false;
   memcpy(items, &memory, sizeof(memory));
   *bytes = size;
   return true;
}

/* The key's entry, or the empty one where it belongs. */
static struct map_entry *
map_probe(const struct map *map, uint64_t key)
{
   for (size_t i = key * 0x9e3779b97f4a7c15 >> 32;; i++) {
      struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
      if (entry->key == key || !entry->key)
         return entry;
   }
}

uint32_t
map_get(const struct map *map, uint64_t key)
{
   return map->count ? map_probe(map, key)->value : 0;
}

static bool
map_grow(struct map *map, size_t capacity)
{
   struct map larger = {.count = map->count, .capacity = capacity};
   larger.entries = memory_alloc(larger.capacity * sizeof(struct map_entry));
   if (!larger.entries)
      return false;

   memory_populate(larger.entries, larger.capacity * sizeof(struct map_entry));
   for (size_t i = 0; i < map->capacity; i++) {
      if (map->entries[i].key)
         *map_probe(&larger, map->entries[i].key) = map->entries[i];
   }
   map_free(map);
   *map = larger;
   return true;
}

bool
map_reserve(struct map *map, size_t count)
{
   size_t capacity = 64;

   while (count * 4 > capacity * 3)
      capacity *= 2;
   return capacity <= map->capacity || map_grow(map, capacity);
}

uint32_t *
map_at(struct map *map, uint64_t key)
{
   if (unlikely(map->count * 4 >= map->capacity * 3) && !map_reserve(map, map->count + 1))
      return NULL;

   struct map_entry *entry = map_probe(map, key);
   if (!entry->key) {
      entry->key = key;
      map->count++;
   }
   return &entry->value;
}

void
map_free(struct map *map)
{
   memory_free(map->entries, map->capacity * sizeof(struct map_entry));
   *map = (struct map){0};
}

uint32_t
pool_add(struct pool *pool, const void *item, size_t item_size)
{
   uint32_t id = pool->count + 1;
   const unsigned chunk = pool_chunk_of(id);
   if (chunk == POOL_CHUNKS ||
       (!pool->chunks[chunk] &&
        !(pool->chunks[chunk] = memory_alloc(item_size << (POOL_FIRST_SHIFT + chunk)))))
      return 0;

   memcpy(pool_item(pool, id, item_size), item, item_size);
   atomic_thread_fence(memory_order_release);
   return pool->count = id;
}

uint32_t
pool_intern(struct pool *pool, uint64_t key, const void *item, size_t item_size)
{
   uint32_t *id = map_at(&pool->ids, key);

   if (id && !*id)
      *id = pool_add(pool, item, item_size);
   return id ? *id : 0;
}
