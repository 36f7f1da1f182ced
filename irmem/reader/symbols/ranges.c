#include "reader/symbols/ranges.h"

#include "reader/model/memory.h"

void
symbols_ranges_add(void *ctx, struct symbols_ranges *ranges, struct symbols_range range)
{
   /* The linker leaves what it discards at address 0. */
   if (range.start == 0 || range.end <= range.start)
      return;
   *APPEND(ctx, ranges->rows, ranges->count) = range;
}

static int
compare_ranges(const void *left, const void *right)
{
   const struct symbols_range *a = left, *b = right;
   if (a->start != b->start)
      return a->start < b->start ? -1 : 1;
   return (a->value > b->value) - (a->value < b->value);
}

void
symbols_ranges_sort(struct symbols_ranges *ranges)
{
   SORT(ranges->rows, ranges->count, compare_ranges);
}

const struct symbols_range *
symbols_ranges_find(const struct symbols_ranges *ranges, uint64_t address)
{
   size_t low = 0, high = ranges->count;
   while (low < high) {
      const size_t middle = low + (high - low) / 2;
      if (ranges->rows[middle].start <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low > 0 && address < ranges->rows[low - 1].end ? &ranges->rows[low - 1] : NULL;
}
