/* Tells the changes that a patch made to a compile from those that two runs of one build show too.
 *
 * Those have two causes. Work that is done once moves to another compile when the order changes,
 * and the profile says how much of it each compile did. What is left, as from tables that are
 * hashed by address, is small and goes up as often as down. So the small changes measure it: all of
 * them, unless the changes lean clearly to one side, and then those that go against the rest.
 *
 * A driver whose compiles depend on their order adds a third, of any size, in compiles that were
 * made in another order. */
#include <stdlib.h>

#include "reader/model/compiles.h"
#include "reader/verdict/compile_diff.h"

/* Changes lean to one side if a coin would be this many standard deviations from even. */
#define DEVIATIONS 3

/* Noise that was seen in one direction can be this many times as large in the other, and work that
 * moves brings temporary blocks along. */
#define MARGIN 2

static uint64_t
once_of(const struct compile_list *list)
{
   uint64_t bytes = 0;
   for (uint32_t i = 0; i < list->count; i++)
      bytes += list->items[i]->once.kept_bytes;
   return bytes;
}

/* What one compile took on, another must have given up. Without that, it is the patch's doing. */
static void
find_moved_work(struct compile_diff *diff, enum compile_figure figure)
{
   struct compile_pair *pairs = diff->figures[figure].pairs, *end = pairs + diff->count;
   uint64_t given_up = once_of(&diff->lost), taken_on = once_of(&diff->gained);
   for (const struct compile_pair *pair = pairs; pair < end; pair++)
      *(pair->moved_work < 0 ? &given_up : &taken_on) += llabs(pair->moved_work);
   if (diff->has_other_threads)
      given_up = taken_on = UINT64_MAX;

   for (struct compile_pair *pair = pairs; pair < end; pair++) {
      uint64_t *counterpart = pair->moved_work < 0 ? &taken_on : &given_up;
      const uint64_t moved = MIN((uint64_t)llabs(pair->moved_work), *counterpart);
      /* Such work seldom makes more allocations than it keeps bytes. */
      const uint64_t explained = figure == FIGURE_ALLOCATIONS ? moved : moved * MARGIN;
      if (!pair->change || (uint64_t)llabs(pair->change) > explained ||
          (diff->is_in_same_order && !diff->has_other_threads && !pair->after->is_job))
         continue;
      pair->effect = EFFECT_NOISE;
      *counterpart -= moved;
   }
}

/* What a compile's changes are small beside. One that keeps next to nothing still has its peak. */
static uint64_t
size_of(const struct compile *compile, enum compile_figure figure)
{
   return figure == FIGURE_ALLOCATIONS ? compile->allocations : compile->peak_bytes;
}

struct scale {
   enum compile_figure figure;
   uint64_t usual_size;
   double percent;
};

static bool
is_small(const struct scale *scale, const struct compile_pair *pair)
{
   const uint64_t size = MAX(size_of(pair->before, scale->figure), scale->usual_size);
   return (double)llabs(pair->change) * 100 <= (double)size * scale->percent;
}

static uint64_t
measure_noise(const struct scale *scale, const struct compile_pair *pairs, uint32_t count)
{
   int64_t changes = 0, lean = 0, highest = 0, lowest = 0;
   for (const struct compile_pair *pair = pairs; pair < pairs + count; pair++) {
      if (pair->effect == EFFECT_NOISE)
         continue;
      changes += pair->change != 0;
      lean += (pair->change > 0) - (pair->change < 0);
      if (is_small(scale, pair)) {
         highest = MAX(highest, pair->change);
         lowest = MIN(lowest, pair->change);
      }
   }
   if (lean * lean <= changes * DEVIATIONS * DEVIATIONS)
      return MAX(highest, -lowest);
   return MARGIN * (lean > 0 ? -lowest : highest);
}

/* One compile then does what another is spared, so the changes come in opposite pairs. */
static uint64_t
measure_effect_of_order(const struct compile_diff *diff, const struct figure_diff *figure)
{
   int64_t highest = 0, lowest = 0;
   for (uint32_t i = 0; diff->depends_on_order && !diff->is_in_same_order && i < diff->count; i++) {
      const int64_t change = figure->pairs[i].effect == EFFECT_NOISE ? 0 : figure->pairs[i].change;
      highest = MAX(highest, change);
      lowest = MIN(lowest, change);
   }
   return MARGIN * MIN(highest, -lowest);
}

void
compile_diff_judge(struct compile_diff *diff, enum compile_figure id, double noise_percent)
{
   struct figure_diff *figure = &diff->figures[id];
   uint64_t *sizes = NEW_ARRAY(diff, uint64_t, diff->count);
   for (uint32_t i = 0; i < diff->count; i++)
      sizes[i] = size_of(figure->pairs[i].before, id);
   const struct scale scale = {id, spread_of(sizes, diff->count).median, noise_percent};
   talloc_free(sizes);

   find_moved_work(diff, id);
   const uint64_t of_small = measure_noise(&scale, figure->pairs, diff->count);
   const uint64_t of_any = measure_effect_of_order(diff, figure);
   figure->noise = MAX(of_small, of_any);
   for (struct compile_pair *pair = figure->pairs; pair < figure->pairs + diff->count; pair++) {
      const uint64_t size = llabs(pair->change);
      if (size && (size <= of_any || (size <= of_small && is_small(&scale, pair))))
         pair->effect = EFFECT_NOISE;
      else if (size && pair->effect != EFFECT_NOISE)
         pair->effect = pair->change < 0 ? EFFECT_HELPED : EFFECT_HURT;
      figure->effects[pair->effect]++;
   }
}
