#include "recorder/heap/timeline.h"

#include "recorder/heap/peak.h"
#include "recorder/state/state.h"

enum {
   FIRST_STEP = 32,
   /* A maker with less than this part of the heap is left out of a point. */
   SMALLEST_PART = 1024,
   UNSEEN_PART = 100,
};

struct large_use {
   const struct thread *thread;
   uint32_t maker;
};

PER_RUN static _Atomic int64_t work_since_point;
PER_RUN static atomic_uint doublings;

/* Those that have been large at some point. */
PER_RUN static VECTOR(struct large_use) large_uses;
PER_RUN static struct map large_use_ids;
PER_RUN static int64_t unseen_at_search;

static int64_t
step(void)
{
   return (int64_t)FIRST_STEP << doublings;
}

int64_t
timeline_count_work(int64_t work, int64_t longest)
{
   const int64_t left = step() - atomic_fetch_add(&work_since_point, work) - work;
   const int64_t next = left > 0 ? left : step();

   return next < longest ? next : longest;
}

void
timeline_make_point_due(void)
{
   work_since_point += step();
}

static struct point *
point_at(uint32_t id)
{
   return pool_item(&ledger.points, id, sizeof(struct point));
}

static void
thin_out(void)
{
   for (uint32_t id = 1; id <= LEDGER_MOST_POINTS / 2; id++) {
      const struct point *first = point_at(2 * id - 1);
      struct point *second = point_at(2 * id);
      second->low = first->low < second->low ? first->low : second->low;
      second->high = first->high > second->high ? first->high : second->high;
      *point_at(id) = *second;
   }
   ledger.header->points = LEDGER_MOST_POINTS / 2;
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

/* False when memory runs out. */
static bool
find_large_uses(uint64_t smallest)
{
   threads_foreach(thread) {
      const size_t room = thread->makers.bytes / sizeof(struct maker_use);
      for (uint32_t id = 1; id < room && id <= ledger.makers.count; id++) {
         if (likely(thread->makers.items[id].bytes < smallest))
            continue;
         uint32_t *is_known = map_at(&large_use_ids, (uint64_t)thread->number << 32 | id);
         if (!is_known || !vector_reserve(&large_uses, large_uses.count + 1))
            return false;
         if (!*is_known)
            large_uses.items[large_uses.count++] = (struct large_use){thread, id};
         *is_known = true;
      }
   }
   return true;
}

/* A maker is listed once for each thread. If too many are large enough, the bar is raised. Returns
 * the bytes of the makers that it has not looked at. */
static int64_t
list_large_uses(struct point *point, uint64_t smallest)
{
   struct point_share *end = point->shares;
   int64_t unseen = (int64_t)point->moment.heap_bytes;

   vector_foreach(&large_uses, use) {
      const uint64_t bytes = use->thread->makers.items[use->maker].bytes;
      unseen -= (int64_t)bytes;
      if (bytes >= smallest)
         *end++ = (struct point_share){use->maker, (float)bytes};
      while (end == point->shares + LEDGER_POINT_MAKERS)
         end = drop_below(point, end, smallest *= 2);
   }
   end->maker = 0;
   return unseen;
}

/* Of many thousand makers, the same few hundred are large again and again. So all are gone through
 * only when the others have grown. */
static bool
list_makers(struct point *point)
{
   const uint64_t smallest = point->moment.heap_bytes / SMALLEST_PART + 1;
   const int64_t unseen = list_large_uses(point, smallest);

   if (unseen <= unseen_at_search + (int64_t)point->moment.heap_bytes / UNSEEN_PART)
      return true;
   if (!find_large_uses(smallest))
      return false;
   unseen_at_search = list_large_uses(point, smallest);
   return true;
}

/* Threads need not have had their highs at the same moment, so with several these are bounds. */
static void
measure(struct point *point)
{
   const struct ledger_header *header = ledger.header;
   int64_t low = 0, high = 0;

   point->moment = (struct ledger_moment){0, 0, header->milliseconds, peak_live_bytes()};
   threads_foreach(thread) {
      point->moment.allocations += thread->allocations;
      point->moment.allocated_bytes += thread->allocated_bytes;
      low += thread->share.low;
      high += thread->share.high;
      thread->share.low = thread->share.high = thread->share.bytes;
   }
   point->low = low > 0 ? low : 0;
   point->high = high > 0 && (uint64_t)high < header->peak.heap_bytes ? (uint64_t)high
                                                                      : header->peak.heap_bytes;
}

static bool
add_point(void)
{
   static const struct point empty;
   struct ledger_header *header = ledger.header;

   if (header->points == LEDGER_MOST_POINTS)
      thin_out();
   if (header->points == ledger.points.count && !ledger_add(&ledger.points, &empty))
      return false;

   measure(point_at(header->points + 1));
   if (!list_makers(point_at(header->points + 1)))
      return false;
   atomic_signal_fence(memory_order_seq_cst);
   header->points++;
   return true;
}

void
timeline_add_point_if_due(void)
{
   if (work_since_point < step())
      return;

   work_since_point = 0;
   lock_take(&tables_lock);
   const bool added = add_point();
   lock_release(&tables_lock);
   if (!added)
      state_fail_for_memory();
}
