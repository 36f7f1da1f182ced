#include "recorder/heap/block_set.h"

#include <string.h>

enum {
   /* A larger map than this many times what was needed is not worth clearing. */
   MOST_SLACK = 32,
   SMALL_MAP = 64,
};

__attribute__((noinline)) uint32_t
block_set_add_area(struct block_set *set, uintptr_t start)
{
   uint32_t *end = vector_reserve(&set->words, set->words.count + BLOCK_SET_WORDS)
                      ? map_at(&set->areas, start / BLOCK_SET_AREA + 1)
                      : NULL;

   return end ? *end = set->words.count += BLOCK_SET_WORDS : 0;
}

void
block_set_shrink(struct block_set *set)
{
   struct map *areas = &set->areas;

   if (areas->capacity > MOST_SLACK * areas->count + SMALL_MAP) {
      map_free(areas);
   } else {
      memset(areas->entries, 0, areas->capacity * sizeof(*areas->entries));
      areas->count = 0;
   }
   set->words.count = 0;
}
