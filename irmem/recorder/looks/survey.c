#include "recorder/looks/survey.h"

#include "recorder/census/peek.h"
#include "recorder/stacks/site_groups.h"

enum {
   AREA_SHIFT = 21,
   POINTS = LEARN_SAMPLE_ROOM / 2,
   SHORTEST_STRIDE = 48 << 10,
   SMALLEST_HEAP = 1 << 20,
};

/* The key of each area of the address space that has had a block is its number plus 1. */
PER_RUN static struct map areas;

PER_RUN static uint64_t peak_bytes; /* the most that survey_is_due() has been told of */

PER_RUN static struct {
   uint64_t time, live_bytes, peak_bytes;
   uint64_t largest_heap; /* of all surveys so far */
} last;

bool
survey_note_block(uintptr_t start)
{
   return map_at(&areas, (start >> AREA_SHIFT) + 1);
}

/* The mix matters most at the peak, so a heap that sets a record is surveyed often. Otherwise the
 * pauses are a part of the run so far, and the number of surveys grows with its logarithm. */
bool
survey_is_due(uint64_t live, uint64_t time)
{
   peak_bytes = live > peak_bytes ? live : peak_bytes;

   const uint64_t pause = time - last.time;
   const bool is_largest = live > last.largest_heap + last.largest_heap / 16;
   const bool is_at_new_peak =
      peak_bytes > last.peak_bytes && live >= peak_bytes - peak_bytes / 64 && pause >= live / 2;
   const bool is_rising = live > last.live_bytes + last.live_bytes / 4 && pause >= time / 32;
   const bool is_replaced = pause >= live && pause >= time / 8;

   if (live < SMALLEST_HEAP || !(is_largest || is_at_new_peak || is_rising || is_replaced))
      return false;
   last.time = time;
   last.live_bytes = live;
   last.peak_bytes = peak_bytes;
   last.largest_heap = live > last.largest_heap ? live : last.largest_heap;
   return true;
}

/* Adds the blocks that start in the area and have a point of the survey in their first stride. One
 * whose site group has a single, known type would teach nothing. */
static void
choose_in_area(struct learn_sample *sample, uint64_t area, uint64_t phase)
{
   const uint64_t stride = sample->stride, start = area << AREA_SHIFT;

   for (uint64_t point = start + (stride - start % stride + phase) % stride;
        point < start + (1 << AREA_SHIFT) + stride && point <= UINTPTR_MAX &&
        sample->count < LEARN_SAMPLE_ROOM;
        point += stride) {
      const uintptr_t found = blocks_previous(point, stride);
      struct block block;
      if (found >> AREA_SHIFT != area || point - found >= stride || !peek_record(found, &block) ||
          point - found >= block.size)
         continue;

      const struct site_group *site_group = site_groups_of_site(block.site);
      if (site_groups_has_mix(site_group) || !site_group->is_settled)
         sample->starts[sample->count++] = found;
   }
}

void
survey_choose(struct learn_sample *sample)
{
   const uint64_t even = last.live_bytes / POINTS;

   sample->count = 0;
   sample->stride = even > SHORTEST_STRIDE ? even : SHORTEST_STRIDE;

   const uint64_t phase = hash_add(last.time, even) % sample->stride;
   for (size_t i = 0; i < areas.capacity; i++) {
      if (areas.entries[i].key)
         choose_in_area(sample, areas.entries[i].key - 1, phase);
   }
}
