/* The `timeline` record: the points' site groups, turned into the types that they had then. */
#include "shared/ledger/records.h"

#include <string.h>

enum {
   MOST_TYPES = 24
};

/* By type. */
static uint64_t bytes[UINT16_MAX + 1], highest[UINT16_MAX + 1];

static const struct point *points[LEDGER_MOST_POINTS];

static size_t
type_count(const struct ledger *ledger)
{
   return ledger->types.count < UINT16_MAX ? ledger->types.count : UINT16_MAX;
}

static void
add_bytes(const struct ledger *ledger, uint32_t site_group, uint64_t allocations,
          uint64_t site_group_bytes)
{
   struct site_group_share parts[LEDGER_MIX_TYPES];

   for (unsigned i = records_divide(ledger, site_group, allocations, site_group_bytes, 0, parts);
        i--;)
      bytes[parts[i].type & UINT16_MAX] += parts[i].bytes;
}

/* Fills `bytes` for a point, or for the heap as it is now if there is none. */
static void
sum_by_type(const struct ledger *ledger, const struct point *point)
{
   memset(bytes, 0, (type_count(ledger) + 1) * sizeof(*bytes));
   for (uint32_t id = 1; !point && id <= ledger->accounts.count; id++) {
      const struct account *account = ledger_get(ledger, accounts, id);
      if (account->bytes)
         add_bytes(ledger, account->site_group, UINT64_MAX, account->bytes);
   }

   /* The shares are rounded, and must not come to more than the heap. */
   uint64_t left = point ? point->moment.heap_bytes : 0;
   for (int i = 0; point && i < LEDGER_POINT_SITE_GROUPS && point->shares[i].site_group; i++) {
      const double share = point->shares[i].bytes;
      const uint64_t taken = share >= 0 && share < (double)left ? (uint64_t)share : left;
      add_bytes(ledger, point->shares[i].site_group, point->moment.allocations, taken);
      left -= taken;
   }
}

static void
note_highest(const struct ledger *ledger, const struct point *point)
{
   sum_by_type(ledger, point);
   for (size_t type = 1; type <= type_count(ledger); type++)
      highest[type] = bytes[type] > highest[type] ? bytes[type] : highest[type];
}

/* Fills `points`, the latest first, and returns how many there are. */
static unsigned
list_points(const struct ledger *ledger)
{
   unsigned count = 0;

   for (uint32_t id = ledger->header->last_point;
        id - 1 < ledger->points.count && count < LEDGER_MOST_POINTS; id = points[count++]->earlier)
      points[count] = ledger_get(ledger, points, id);
   return count;
}

/* Chooses the types that were ever largest, and returns how many. */
static unsigned
choose_types(const struct ledger *ledger, unsigned point_count, uint16_t chosen[MOST_TYPES])
{
   unsigned count = 0;

   memset(highest, 0, (type_count(ledger) + 1) * sizeof(*highest));
   for (unsigned i = 0; i < point_count; i++)
      note_highest(ledger, points[i]);
   note_highest(ledger, NULL);

   for (; count < MOST_TYPES; count++) {
      size_t best = 0;
      for (size_t type = 1; type <= type_count(ledger); type++)
         best = highest[type] > highest[best] ? type : best;
      if (!best)
         break;
      chosen[count] = best;
      highest[best] = 0;
   }
   return count;
}

static void
put_point(const struct ledger_moment *moment, uint64_t low, uint64_t high, const uint16_t *types,
          unsigned type_count)
{
   json_open(NULL, '[');
   json_number(NULL, (int64_t)moment->allocations);
   json_number(NULL, (int64_t)moment->allocated_bytes);
   json_number(NULL, (int64_t)moment->milliseconds);
   json_number(NULL, (int64_t)moment->heap_bytes);
   json_number(NULL, (int64_t)(low < moment->heap_bytes ? low : moment->heap_bytes));
   json_number(NULL, (int64_t)(high > moment->heap_bytes ? high : moment->heap_bytes));
   json_open(NULL, '[');
   for (unsigned i = 0; i < type_count; i++)
      json_number(NULL, (int64_t)bytes[types[i]]);
   json_close(']');
   json_close(']');
}

void
records_write_timeline(const struct ledger *ledger, struct output *output)
{
   const struct ledger_header *header = ledger->header;
   const unsigned point_count = list_points(ledger);
   uint16_t types[MOST_TYPES];
   const unsigned count = choose_types(ledger, point_count, types);

   json_begin_record(output, "timeline");
   json_open("types", '[');
   for (unsigned i = 0; i < count; i++)
      json_number(NULL, types[i]);
   json_close(']');

   json_open("points", '[');
   struct ledger_moment before = {0};
   for (unsigned i = point_count; i--;) {
      const struct point *point = points[i];
      /* A process that is running can reuse a point while its ledger is being copied. */
      if (point->moment.allocations < before.allocations ||
          point->moment.allocated_bytes < before.allocated_bytes ||
          point->moment.milliseconds < before.milliseconds)
         continue;
      sum_by_type(ledger, point);
      put_point(&point->moment, point->low, point->high, types, count);
      before = point->moment;
   }

   /* Of the stretch since the last point, only the ends are known, and whether it had the peak. */
   const struct ledger_moment now = records_now(ledger);
   if (!*header->failure &&
       (now.allocations > before.allocations || now.heap_bytes != before.heap_bytes)) {
      const bool had_peak = header->peak.allocations > before.allocations;
      sum_by_type(ledger, NULL);
      put_point(&now, before.heap_bytes, had_peak ? header->peak.heap_bytes : before.heap_bytes,
                types, count);
   }
   json_close(']');
   json_end_record();
}
