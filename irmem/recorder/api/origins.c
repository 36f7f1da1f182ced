#include "recorder/api/origins.h"

#include "recorder/heap/blocks.h"

enum {
   FEWEST_TO_SWEEP = 1 << 16
};

PER_RUN struct origins origins;
PER_RUN static struct block_origin current;
PER_RUN static uint32_t variants;
PER_RUN static size_t count_after_sweep;

/* Leaves the latest origin of each live block. */
static bool
sweep(void)
{
   struct block_origin *const first = origins.all.items, *const end = first + origins.all.count;
   struct block_origin *kept = end;
   struct map seen = {0};

   if (!map_reserve(&seen, origins.all.count + 1))
      return false;
   for (const struct block_origin *origin = end; origin-- > first;) {
      const uintptr_t start = spans_entry_start(origin->entry);
      if (blocks_is_live(start) && !(*map_at(&seen, start))++)
         *--kept = *origin;
   }
   map_free(&seen);
   count_after_sweep = origins.all.count = end - kept;
   memmove(first, kept, origins.all.count * sizeof(*first));
   return true;
}

bool
origins_begin(const struct span *span)
{
   current = (struct block_origin){.call = span->call,
                                   .handle = span->subject->id,
                                   .variant = span->kind == SPAN_DRAW ? ++variants : 0};
   return (origins.all.count < FEWEST_TO_SWEEP + 4 * count_after_sweep || sweep()) &&
          vector_reserve(&origins.all, origins.all.count + span->left.count);
}

void
origins_add(uint64_t entry)
{
   current.entry = entry;
   origins.all.items[origins.all.count++] = current;
}

uint32_t
origins_find_name(const uint32_t *words, size_t count, uint32_t name)
{
   uint32_t places = 0;

   for (size_t i = 0; i < count && i < ORIGINS_NAME_WORDS; i++)
      places |= (uint32_t)(words[i] == name) << i;
   return places;
}
