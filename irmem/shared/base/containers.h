/* Containers in irmem's own memory. All-zero is an empty one. None takes a lock. Whatever adds to
 * one returns NULL or 0 when memory runs out, and leaves it as it was. */
#ifndef IRMEM_SHARED_BASE_CONTAINERS_H
#define IRMEM_SHARED_BASE_CONTAINERS_H

#include "shared/base/hash.h"
#include "shared/base/memory.h"

/* Folds a value into a hash. A 64-bit hash is used as the identity of what it covers: among a
 * million stacks, the chance that any two are confused is 3 in 100 million. */
static inline uint64_t
hash_add(uint64_t hash, uint64_t value)
{
   hash = (hash ^ 0x5851f42d4c957f2d) * 0x9e3779b97f4a7c15;
   hash = (hash ^ (hash >> 32) ^ value) * 0xd6e8feb86659fd93;
   return hash ^ (hash >> 29);
}

/* An array that moves as it grows. */
#define VECTOR(type)                                                                               \
   struct {                                                                                        \
      type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be put in brackets */      \
      size_t count, bytes;                                                                         \
   }

bool vector_grow(void *items, size_t *bytes, size_t needed);

/* The size of one item. NOLINTNEXTLINE(bugprone-sizeof-expression): items can be pointers. */
#define vector_item_size(vector) sizeof(__typeof__(*(vector)->items))

/* Makes room for `n` items in all, so that `items` is not NULL. Room that was never used is
 * zero-filled. */
#define vector_reserve(vector, n)                                                                  \
   (likely((n)*vector_item_size(vector) < (vector)->bytes) ||                                      \
    vector_grow(&(vector)->items, &(vector)->bytes, (n)*vector_item_size(vector)))

/* Returns a new last item for the caller to fill. */
#define vector_push(vector)                                                                        \
   (vector_reserve(vector, (vector)->count + 1) ? &(vector)->items[(vector)->count++] : NULL)

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define vector_foreach(vector, item)                                                               \
   for (__auto_type item = (vector)->items; (size_t)(item - (vector)->items) < (vector)->count;    \
        item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define vector_free(vector)                                                                        \
   (memory_free((vector)->items, (vector)->bytes), (vector)->items = NULL,                         \
    (vector)->count = (vector)->bytes = 0)

typedef VECTOR(uint32_t) id_list;

/* A hash table from a key that is not 0 to a number. An absent key has the value 0. */
struct map {
   struct __attribute__((packed, aligned(4))) map_entry {
      uint64_t key;
      uint32_t value;
   } * entries;
   size_t count, capacity;
};

uint32_t map_get(const struct map *map, uint64_t key);

/* The key's value, to be read or set before anything else is added. */
uint32_t *map_at(struct map *map, uint64_t key);

/* Makes room for that many keys in all. */
bool map_reserve(struct map *map, size_t count);

void map_free(struct map *map);

/* An array that only grows and never moves, so that an item can be read without the lock under
 * which it was added. Ids run from 1 to `count`. An item is in place before any later store can
 * tell another thread its id. Going through all of them does need the lock. */
enum {
   POOL_FIRST_SHIFT = 8, /* of the number of items in the first chunk; each further one has twice */
   POOL_ID_BITS = 26,
   POOL_CHUNKS = POOL_ID_BITS - POOL_FIRST_SHIFT,
};

struct pool {
   char *chunks[POOL_CHUNKS];
   uint32_t count;
   struct map ids;
};

static inline unsigned
pool_chunk_of(uint32_t id)
{
   return 31 - __builtin_clz(id + (1 << POOL_FIRST_SHIFT)) - POOL_FIRST_SHIFT;
}

static inline void *
pool_item(const struct pool *pool, uint32_t id, size_t item_size)
{
   const uint32_t number = id + (1 << POOL_FIRST_SHIFT);
   const size_t top_bit = 31 ^ __builtin_clz(number);
   return pool->chunks[top_bit - POOL_FIRST_SHIFT] + (number ^ 1u << top_bit) * item_size;
}

/* Adds a copy of `item`, and returns its id. */
uint32_t pool_add(struct pool *pool, const void *item, size_t item_size);

/* The same, unless `key` has an item already. */
uint32_t pool_intern(struct pool *pool, uint64_t key, const void *item, size_t item_size);

#endif
