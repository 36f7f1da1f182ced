/* A set of blocks, known by their addresses: a bitmap for each area that has had any. Blocks that
 * are allocated together lie together, so the set stays in the cache. All-zero is an empty one. */
#ifndef IRMEM_RECORDER_HEAP_BLOCK_SET_H
#define IRMEM_RECORDER_HEAP_BLOCK_SET_H

#include "shared/base/containers.h"

enum {
   BLOCK_SET_GRAIN = 16,
   BLOCK_SET_WORDS = 8, /* for each area */
   BLOCK_SET_AREA = BLOCK_SET_WORDS * 64 * BLOCK_SET_GRAIN,
};

struct block_set {
   struct map areas; /* to the end of each one's words */
   VECTOR(uint64_t) words;
};

static inline uint64_t *
block_set_word(const struct block_set *set, uint32_t end, uintptr_t start)
{
   return &set->words.items[end - 1 - start / BLOCK_SET_GRAIN / 64 % BLOCK_SET_WORDS];
}

static inline uint64_t
block_set_bit(uintptr_t start)
{
   return (uint64_t)1 << start / BLOCK_SET_GRAIN % 64;
}

/* Returns the end of the new area's words, or 0 when memory runs out. */
uint32_t block_set_add_area(struct block_set *set, uintptr_t start);

/* False when memory runs out, which it does not for a block that was in the set before. */
static inline bool
block_set_add(struct block_set *set, uintptr_t start)
{
   uint32_t end = map_get(&set->areas, start / BLOCK_SET_AREA + 1);

   if (unlikely(!end) && !(end = block_set_add_area(set, start)))
      return false;
   *block_set_word(set, end, start) |= block_set_bit(start);
   return true;
}

static inline bool
block_set_has(const struct block_set *set, uintptr_t start)
{
   const uint32_t end = map_get(&set->areas, start / BLOCK_SET_AREA + 1);
   return end && *block_set_word(set, end, start) & block_set_bit(start);
}

/* Returns whether the block was in the set. */
static inline bool
block_set_remove(struct block_set *set, uintptr_t start)
{
   const uint32_t end = map_get(&set->areas, start / BLOCK_SET_AREA + 1);
   if (!end)
      return false;

   uint64_t *word = block_set_word(set, end, start);
   const bool was_in = *word & block_set_bit(start);
   *word &= ~block_set_bit(start);
   return was_in;
}

/* For a set that is empty: forgets its areas. */
void block_set_shrink(struct block_set *set);

#endif
