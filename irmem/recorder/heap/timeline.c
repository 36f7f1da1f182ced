/* The points are a list from the latest backwards, so that one store adds or drops a point, and the
 * list is whole whenever the process is killed. */
#include "recorder/heap/timeline.h"

#include "recorder/state/state.h"
#include "shared/ledger/fold.h"

enum {
   FIRST_STEP = 32,
   /* A site group with less than this part of the heap is left out of a point. */
   SMALLEST_PART = 1024,
   UNSEEN_PART = 100,
};

PER_RUN struct timeline_stretch timeline_stretch;

PER_RUN static unsigned doublings, point_count;
PER_RUN static uint32_t first_dropped; /* of a list of points to use again */

/* The site groups that have been large at some point, and the bytes that the others had when all
 * were last gone through. */
PER_RUN static id_list large_site_groups;
PER_RUN static struct map is_listed_as_large;
PER_RUN static uint64_t unseen_at_search;

static struct point *
point_at(uint32_t id)
{
   return pool_item(&ledger.points, id, sizeof(struct point));
}

static void
thin_out(void)
{
   for (uint32_t id = ledger.header->last_point; id; id = point_at(id)->earlier) {
      struct point *kept = point_at(id);
      const uint32_t dropped_id = kept->earlier;
      struct point *dropped = point_at(dropped_id);

      kept->low = dropped->low < kept->low ? dropped->low : kept->low;
      kept->high = dropped->high > kept->high ? dropped->high : kept->high;
      fold_order_stores();
      kept->earlier = dropped->earlier;
      fold_order_stores();
      dropped->earlier = first_dropped;
      first_dropped = dropped_id;
   }
   point_count /= 2;
   doublings++;
}

/* Returns the new end of the list. */
static struct point_share *
drop_below(struct point *point, const struct point_share *end, uint64_t smallest)
{
   struct point_share *kept = point->shares;

   for (const struct point_share *share = point->shares; share < end; share++) {
      if (share->bytes >= (float)smallest)
         *kept++ = *share;
   }
   return kept;
}

/* If too many are large enough, the bar is raised. Returns the bytes of all other site groups. */
static uint64_t
list_large_site_groups(struct point *point, uint64_t smallest)
{
   struct point_share *end = point->shares;
   uint64_t unseen = point->moment.heap_bytes;

   vector_foreach(&large_site_groups, id) {
      const uint64_t bytes = site_groups_get(*id)->bytes;
      unseen -= bytes;
      if (bytes >= smallest)
         *end++ = (struct point_share){*id, (float)bytes};
      while (end == point->shares + LEDGER_POINT_SITE_GROUPS)
         end = drop_below(point, end, smallest *= 2);
   }
   end->site_group = 0;
   return unseen;
}

/* Of many thousand site groups, the same few hundred are large again and again. So all are gone
 * through only when the others have grown. False when memory runs out. */
static bool
list_site_groups(struct point *point)
{
   const uint64_t smallest = point->moment.heap_bytes / SMALLEST_PART + 1;

   if (list_large_site_groups(point, smallest) <=
       unseen_at_search + point->moment.heap_bytes / UNSEEN_PART)
      return true;
   for (uint32_t id = 1; id <= ledger.site_groups.count; id++) {
      if (likely(site_groups_get(id)->bytes < smallest))
         continue;
      uint32_t *is_listed = map_at(&is_listed_as_large, id);
      if (!is_listed || !vector_reserve(&large_site_groups, large_site_groups.count + 1))
         return false;
      if (!*is_listed)
         large_site_groups.items[large_site_groups.count++] = id;
      *is_listed = true;
   }
   unseen_at_search = list_large_site_groups(point, smallest);
   return true;
}

static bool
add_point(struct ledger_moment now)
{
   static const struct point empty;

   if (point_count == LEDGER_MOST_POINTS)
      thin_out();
   const uint32_t id = first_dropped ? first_dropped : ledger_add(&ledger.points, &empty);
   if (!id)
      return false;

   struct point *point = point_at(id);
   first_dropped = point->earlier;
   point->moment = now;
   point->low = timeline_stretch.low;
   point->high = timeline_stretch.high;
   point->earlier = ledger.header->last_point;
   if (!list_site_groups(point))
      return false;
   fold_order_stores();
   ledger.header->last_point = id;
   point_count++;
   return true;
}

/* The fold does not wait for the lock, whose holder a signal may have interrupted. */
void
timeline_add_point(struct ledger_moment now)
{
   if (!state_is_recording() || !lock_try(&tables_lock))
      return;

   now.milliseconds = ledger.header->milliseconds;
   const bool added = add_point(now);
   lock_release(&tables_lock);
   if (!added)
      state_fail_for_memory();
   timeline_stretch =
      (struct timeline_stretch){now.heap_bytes, now.heap_bytes, (int64_t)FIRST_STEP << doublings};
}

void
timeline_count_work(uint64_t work, struct ledger_moment now)
{
   timeline_stretch.work_left -= (int64_t)work;
   if (timeline_stretch.work_left <= 0)
      timeline_add_point(now);
}
