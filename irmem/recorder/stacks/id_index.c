#include "recorder/stacks/id_index.h"

enum {
   ID_MASK = (1 << POOL_ID_BITS) - 1,
   SMALLEST_CAPACITY = 512,
};

static uint32_t
tag_of(uint64_t hash)
{
   return (uint32_t)(hash >> 32) & ~(uint32_t)ID_MASK;
}

static size_t
capacity_of(unsigned generation)
{
   return generation ? (size_t)SMALLEST_CAPACITY << generation : 0;
}

uint32_t
id_index_find(const struct id_index *index, id_hasher *hash_of, uint64_t hash)
{
   const unsigned generation = index->generation;

   for (size_t i = hash; generation; i++) {
      const uint32_t slot = index->slots[generation][i & (capacity_of(generation) - 1)];
      if (!slot || ((slot ^ tag_of(hash)) <= ID_MASK && hash_of(slot & ID_MASK) == hash))
         return slot & ID_MASK;
   }
   return 0;
}

static void
put(struct id_index *index, unsigned generation, uint64_t hash, uint32_t id)
{
   _Atomic uint32_t *slots = index->slots[generation];
   const size_t mask = capacity_of(generation) - 1;
   size_t i = hash;

   while (slots[i & mask])
      i++;
   atomic_store_explicit(&slots[i & mask], tag_of(hash) | id, memory_order_release);
}

bool
id_index_add(struct id_index *index, id_hasher *hash_of, uint32_t id)
{
   const unsigned old = index->generation;
   const size_t old_capacity = capacity_of(old);

   if (index->count * 4 >= old_capacity * 3) {
      const size_t size = capacity_of(old + 1) * sizeof(uint32_t);
      if (!(index->slots[old + 1] = memory_alloc(size)))
         return false;

      memory_populate(index->slots[old + 1], size);
      for (size_t i = 0; i < old_capacity; i++) {
         const uint32_t moved = index->slots[old][i] & ID_MASK;
         if (moved)
            put(index, old + 1, hash_of(moved), moved);
      }
      id_index_discard(index);
      index->generation++;
   }
   put(index, index->generation, hash_of(id), id);
   index->count++;
   return true;
}

void
id_index_discard(struct id_index *index)
{
   memory_discard(index->slots[index->generation],
                  capacity_of(index->generation) * sizeof(uint32_t));
}
