#include "recorder/stacks/id_index.h"

enum {
   ID_MASK = (1 << POOL_ID_BITS) - 1,
   FIRST_CAPACITY = 1024,
};

static uint32_t
tag_of(uint64_t hash)
{
   return (uint32_t)(hash >> 32) & ~(uint32_t)ID_MASK;
}

uint32_t
id_index_find(const struct id_index *index, id_hasher *hash_of, uint64_t hash)
{
   for (size_t i = hash; index->count; i++) {
      const uint32_t slot = index->slots[i & (index->capacity - 1)];
      if (!slot || ((slot ^ tag_of(hash)) <= ID_MASK && hash_of(slot & ID_MASK) == hash))
         return slot & ID_MASK;
   }
   return 0;
}

static void
put(struct id_index *index, uint64_t hash, uint32_t id)
{
   size_t i = hash;

   while (index->slots[i & (index->capacity - 1)])
      i++;
   index->slots[i & (index->capacity - 1)] = tag_of(hash) | id;
   index->count++;
}

bool
id_index_add(struct id_index *index, id_hasher *hash_of, uint32_t id)
{
   if (index->count * 4 >= index->capacity * 3) {
      struct id_index larger = {.capacity = index->capacity ? 2 * index->capacity : FIRST_CAPACITY};
      if (!(larger.slots = memory_alloc(larger.capacity * sizeof(uint32_t))))
         return false;

      memory_populate(larger.slots, larger.capacity * sizeof(uint32_t));
      for (size_t i = 0; i < index->capacity; i++) {
         if (index->slots[i])
            put(&larger, hash_of(index->slots[i] & ID_MASK), index->slots[i] & ID_MASK);
      }
      id_index_free(index);
      *index = larger;
   }
   put(index, hash_of(id), id);
   return true;
}

void
id_index_free(struct id_index *index)
{
   memory_free(index->slots, index->capacity * sizeof(uint32_t));
   *index = (struct id_index){0};
}
