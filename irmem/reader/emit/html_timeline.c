/* The page's charts: the whole heap over time, from the ledger's samples and the snapshots, and the
 * whole process. */
#include <string.h>

#include "reader/emit/html.h"
#include "reader/model/names.h"
#include "reader/model/words.h"

#define MAX_SNAPSHOTS 1000
#define MAX_SAMPLES 1000
#define MAX_BANDS 8

struct chart_point {
   double time;
   uint32_t order; /* among points of one time */
   uint64_t heap_bytes;
   const struct snapshot *snapshot;     /* or else */
   const struct timeline_point *sample; /* with `low` and `high` */
   uint64_t low, high;
   bool is_on_line; /* a census is not, where there are samples: its types are finer than theirs */
};

struct curve {
   const struct report *report;
   struct chart_point *points;
   uint32_t count;
};

/* Where several snapshots share a point, it shows the report's own or else the largest. */
static void
add_snapshots(const void *context, struct curve *curve, bool by_clock)
{
   const struct report *report = curve->report;
   const struct profile *profile = report->profile;
   uint32_t stride = (profile->snapshot_count + MAX_SNAPSHOTS - 1) / MAX_SNAPSHOTS;
   for (uint32_t first = 0; first < profile->snapshot_count; first += stride) {
      const struct snapshot *best = &profile->snapshots[first];
      for (uint32_t i = first; i < MIN(first + stride, profile->snapshot_count); i++) {
         const struct snapshot *snapshot = &profile->snapshots[i];
         if (best != report->snapshot &&
             (snapshot == report->snapshot || snapshot->heap_bytes > best->heap_bytes))
            best = snapshot;
      }
      *APPEND(context, curve->points, curve->count) = (struct chart_point){
         .time = by_clock ? best->time : (double)(best - profile->snapshots),
         .order = first + 1,
         .heap_bytes = best->heap_bytes,
         .snapshot = best,
         .is_on_line = best->from_ledger || !profile->timeline.point_count,
      };
   }
}

/* Where several samples share a point, it is the last, with the bounds of them all. */
static void
add_samples(const void *context, struct curve *curve)
{
   const struct timeline *timeline = &curve->report->profile->timeline;
   uint32_t stride = (timeline->point_count + MAX_SAMPLES - 1) / MAX_SAMPLES;
   struct chart_point point = {.low = UINT64_MAX, .is_on_line = true};
   for (uint32_t i = 0; i < timeline->point_count; i++) {
      point.sample = &timeline->points[i];
      point.low = MIN(point.low, point.sample->low);
      point.high = MAX(point.high, point.sample->high);
      if ((i + 1) % stride && i + 1 < timeline->point_count)
         continue;
      point.time = (double)point.sample->allocations;
      point.heap_bytes = point.sample->heap_bytes;
      *APPEND(context, curve->points, curve->count) = point;
      point = (struct chart_point){.low = UINT64_MAX, .is_on_line = true};
   }
}

static int
order_points(const void *left, const void *right)
{
   const struct chart_point *a = left, *b = right;
   return a->time != b->time ? DESCENDING(b->time, a->time) : DESCENDING(b->order, a->order);
}

static struct curve
choose_points(const void *context, const struct report *report, bool by_clock)
{
   struct curve curve = {.report = report};
   add_snapshots(context, &curve, by_clock);
   if (by_clock)
      add_samples(context, &curve);
   SORT(curve.points, curve.count, order_points);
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
   return profile->timeline.point_count ||
          (profile->snapshot_count > 1 &&
           profile->snapshots[profile->snapshot_count - 1].time > profile->snapshots[0].time);
}

/* Sets `bytes`, by type id. False if the point's types are not known. */
static bool
read_types(const struct profile *profile, const struct chart_point *point, uint64_t *bytes)
{
   memset(bytes, 0, profile->type_count * sizeof(*bytes));
   for (uint32_t i = 0; point->sample && i < profile->timeline.type_count; i++)
      bytes[profile->timeline.types[i]] = point->sample->type_bytes[i];
   const struct snapshot *snapshot = point->snapshot;
   for (uint32_t i = 0; snapshot && i < snapshot->row_count; i++)
      bytes[snapshot->rows[i].type] += snapshot->rows[i].bytes + snapshot->rows[i].name_bytes;
   return !snapshot || snapshot->has_rows || !snapshot->heap_bytes;
}

struct bands {
   uint32_t types[MAX_BANDS], count;
};

/* The types that ever held most. Where there are samples, only their types are known throughout. */
static struct bands
choose_bands(const void *context, const struct curve *curve)
{
   const struct profile *profile = curve->report->profile;
   uint64_t *bytes = NEW_ARRAY(context, uint64_t, profile->type_count);
   uint64_t *most = NEW_ARRAY(context, uint64_t, profile->type_count);
   for (const struct chart_point *point = curve->points; point < curve->points + curve->count;
        point++) {
      if ((profile->timeline.point_count && !point->sample) || !read_types(profile, point, bytes))
         continue;
      for (uint32_t type = 0; type < profile->type_count; type++)
         most[type] = MAX(most[type], bytes[type]);
   }

   struct bands bands = {0};
   while (bands.count < MAX_BANDS) {
      uint32_t largest = 0;
      for (uint32_t type = 1; type < profile->type_count; type++)
         largest = most[type] > most[largest] ? type : largest;
      if (!most[largest])
         break;
      most[bands.types[bands.count++] = largest] = 0;
   }
   return bands;
}

static json_t *
pack_point(const void *context, const struct curve *curve, const struct chart_point *point,
           const struct html_heaps *heaps)
{
   json_t *packed = json_pack("{sf sI}", "time", point->time, "heap", point->heap_bytes);
   if (point->sample) {
      json_object_set_new(packed, "low", json_integer((json_int_t)point->low));
      json_object_set_new(packed, "high", json_integer((json_int_t)point->high));
      return packed;
   }
   const struct html_heap *heap = heaps ? html_heap_of(heaps, point->snapshot) : NULL;
   json_object_set_new(packed, "label", html_text(snapshot_label(context, point->snapshot)));
   json_object_set_new(packed, "heap_id", html_text(heap ? heap->id : NULL));
   json_object_set_new(packed, "is_shown",
                       point->snapshot == curve->report->snapshot ? json_true() : NULL);
   json_object_set_new(packed, "is_aside", point->is_on_line ? NULL : json_true());
   return packed;
}

/* The base of a diff has neither bands nor heaps. */
static json_t *
pack_curve(const void *context, const struct curve *curve, const struct bands *bands,
           const struct html_heaps *heaps)
{
   const struct profile *profile = curve->report->profile;
   uint64_t *bytes = NEW_ARRAY(context, uint64_t, profile->type_count);
   json_t *points = json_array();
   for (const struct chart_point *point = curve->points; point < curve->points + curve->count;
        point++) {
      json_t *packed = pack_point(context, curve, point, heaps);
      json_t *values = bands && read_types(profile, point, bytes) ? json_array() : NULL;
      for (uint32_t i = 0; values && i < bands->count; i++)
         json_array_append_new(values, json_integer((json_int_t)bytes[bands->types[i]]));
      json_object_set_new(packed, "bands", values);
      json_array_append_new(points, packed);
   }
   return points;
}

json_t *
html_timeline(const void *context, const struct html_heaps *heaps)
{
   const struct report *report = heaps->items[0].report;
   const struct profile *profile = report->profile;
   if (profile->is_xtree || profile->snapshot_count + profile->timeline.point_count < 2)
      return NULL;

   const struct profile *base = report->base ? report->base->profile : NULL;
   bool by_clock = has_clock(profile);
   bool shows_base =
      base && by_clock && has_clock(base) && !strcmp(base->time_unit, profile->time_unit);
   struct curve curve = choose_points(context, report, by_clock);
   struct curve base_curve =
      shows_base ? choose_points(context, report->base, true) : (struct curve){0};

   struct bands bands = choose_bands(context, &curve);
   json_t *names = json_array();
   for (uint32_t i = 0; i < bands.count; i++) {
      const struct type *type = &profile->types[bands.types[i]];
      json_array_append_new(names, html_text(type_label(context, type->name, type->inferred)));
   }
   return json_pack("{so so so so*}", "unit",
                    html_text(!by_clock             ? "snapshots"
                              : *profile->time_unit ? words_time_unit(profile->time_unit)
                                                    : "time"),
                    "types", names, "run", pack_curve(context, &curve, &bands, heaps), "base",
                    shows_base ? pack_curve(context, &base_curve, NULL, NULL) : NULL);
}

/* By the clock, since a program that maps its memory may hardly allocate. */
json_t *
html_process(const struct process *process)
{
   const uint32_t count = process->history_count;
   if (count < 2 || process->history[count - 1].milliseconds <= process->history->milliseconds)
      return NULL;

   const uint32_t stride = (count + MAX_SAMPLES - 1) / MAX_SAMPLES;
   json_t *names = json_array(), *points = json_array();
   for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
      json_array_append_new(names, json_string(memory_part_names[part]));
   for (uint32_t i = (count - 1) % stride; i < count; i += stride) {
      const struct process_moment *moment = &process->history[i];
      json_t *bands = json_array();
      for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
         json_array_append_new(bands, json_integer((json_int_t)moment->parts[part].resident_bytes));
      json_array_append_new(points, json_pack("{sI sI so}", "time", moment->milliseconds, "heap",
                                              moment->figures[PROCESS_RESIDENT], "bands", bands));
   }
   return json_pack("{ss so so}", "unit", "ms", "types", names, "run", points);
}
