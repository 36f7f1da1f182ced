/* The page's chart of the heap over time. */
#include <string.h>

#include "model/memory.h"
#include "report/emit/html.h"
#include "report/names.h"
#include "report/words.h"

#define MAX_POINTS 1000
#define MAX_BANDS 8

struct point {
   const struct snapshot *snapshot;
   const struct report *report; /* at that snapshot */
};

struct curve {
   struct point *points;
   uint32_t count, selected;
};

/* Where several snapshots share a point, it shows the report's own or else the largest. */
static struct curve
choose_points(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   uint32_t stride = (profile->snapshot_count + MAX_POINTS - 1) / MAX_POINTS;
   struct curve curve = {0};
   for (uint32_t first = 0; first < profile->snapshot_count; first += stride) {
      const struct snapshot *best = &profile->snapshots[first];
      for (uint32_t i = first; i < MIN(first + stride, profile->snapshot_count); i++) {
         const struct snapshot *snapshot = &profile->snapshots[i];
         if (best != report->snapshot &&
             (snapshot == report->snapshot || snapshot->heap_bytes > best->heap_bytes))
            best = snapshot;
      }
      if (best == report->snapshot)
         curve.selected = curve.count;
      *APPEND(context, curve.points, curve.count) =
         (struct point){best, report_at(context, report, best)};
   }
   return curve;
}

/* Whether time never goes back and does go on. If not, the chart counts snapshots. */
static bool
has_clock(const struct profile *profile)
{
   for (uint32_t i = 1; i < profile->snapshot_count; i++) {
      if (profile->snapshots[i].time < profile->snapshots[i - 1].time)
         return false;
   }
   return profile->snapshot_count > 1 &&
          profile->snapshots[profile->snapshot_count - 1].time > profile->snapshots[0].time;
}

static json_t *
pack_curve(const struct curve *curve, bool by_clock)
{
   json_t *times = json_array(), *heap = json_array();
   for (uint32_t i = 0; i < curve->count; i++) {
      const struct point *point = &curve->points[i];
      ptrdiff_t position = point->snapshot - point->report->profile->snapshots;
      json_array_append_new(times, json_real(by_clock ? point->snapshot->time : (double)position));
      json_array_append_new(heap, json_integer((json_int_t)point->snapshot->heap_bytes));
   }
   return json_pack("{so so}", "times", times, "heap", heap);
}

static int
order_by_total(const void *left, const void *right)
{
   const struct type_sum *a = left, *b = right;
   return DESCENDING(a->total_bytes, b->total_bytes);
}

/* The types, by the most that each ever held. */
static struct type_sum *
rank_types(const void *context, const struct profile *profile, const struct curve *curve)
{
   struct type_sum *peaks = NEW_ARRAY(context, struct type_sum, profile->type_count);
   for (uint32_t i = 0; i < curve->count; i++) {
      const struct report *report = curve->points[i].report;
      for (uint32_t j = 0; j < report->type_count && report->snapshot->has_rows; j++) {
         struct type_sum *peak = &peaks[report->types[j].type - profile->types];
         if (report->types[j].total_bytes > peak->total_bytes)
            *peak = report->types[j];
      }
   }
   SORT(peaks, profile->type_count, order_by_total);
   return peaks;
}

/* Subtracts the band of `type` from `left`, each point's bytes that are in no band yet. A NULL type
 * takes all of those. */
static json_t *
pack_band(const void *context, const struct curve *curve, const struct type *type, uint64_t *left)
{
   json_t *values = json_array();
   for (uint32_t i = 0; i < curve->count; i++) {
      const struct report *report = curve->points[i].report;
      uint64_t bytes = type ? 0 : left[i];
      for (uint32_t j = 0; j < report->type_count; j++)
         bytes += report->types[j].type == type ? report->types[j].total_bytes : 0;
      left[i] -= bytes;
      bool is_known = report->snapshot->has_rows || report->snapshot->heap_bytes == 0;
      json_array_append_new(values, is_known ? json_integer((json_int_t)bytes) : json_null());
   }
   return json_pack(
      "{so so}", "label",
      html_text(type ? type_label(context, type->name, type->inferred) : "other types"), "bytes",
      values);
}

static json_t *
pack_bands(const void *context, const struct profile *profile, const struct curve *curve)
{
   uint64_t *left = NEW_ARRAY(context, uint64_t, curve->count);
   for (uint32_t i = 0; i < curve->count; i++)
      left[i] = curve->points[i].report->bytes;

   json_t *bands = json_array();
   const struct type_sum *ranked = rank_types(context, profile, curve);
   for (uint32_t i = 0; i <= MAX_BANDS && i < profile->type_count && ranked[i].type; i++)
      json_array_append_new(bands,
                            pack_band(context, curve, i < MAX_BANDS ? ranked[i].type : NULL, left));
   return bands;
}

json_t *
html_timeline(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   if (profile->is_xtree || profile->snapshot_count < 2)
      return NULL;

   const struct profile *base = report->base ? report->base->profile : NULL;
   bool by_clock = has_clock(profile);
   bool shows_base =
      base && by_clock && has_clock(base) && !strcmp(base->time_unit, profile->time_unit);
   struct curve curve = choose_points(context, report);
   struct curve base_curve = shows_base ? choose_points(context, report->base) : (struct curve){0};

   return json_pack("{so so so* so so}", "unit",
                    html_text(!by_clock             ? "snapshot"
                              : *profile->time_unit ? words_time_unit(profile->time_unit)
                                                    : "time"),
                    "run", pack_curve(&curve, by_clock), "base",
                    shows_base ? pack_curve(&base_curve, true) : NULL, "selected",
                    json_integer((json_int_t)curve.selected), "types",
                    pack_bands(context, profile, &curve));
}
