/* The heap over time: the snapshots, and the ledger's samples between them. */
#include "reader/views/views.h"

static void
put_point(json_t *record, const struct timeline *timeline, const struct timeline_point *point)
{
   put_number(record, "allocations", point->allocations);
   put_number(record, "allocated_bytes", point->allocated_bytes);
   put_number(record, "milliseconds", point->milliseconds);
   put_number(record, "heap_bytes", point->heap_bytes);
   put_number(record, "low_bytes", point->low);
   put_number(record, "high_bytes", point->high);
   json_t *bytes = put_array(record, "type_bytes");
   for (uint32_t i = 0; i < timeline->type_count; i++)
      json_array_append_new(bytes, json_integer((json_int_t)point->type_bytes[i]));
}

void
view_timeline(struct document *document)
{
   const struct profile *profile = document->report->profile;
   document_add(document, BLOCK_CHART, STYLE_PLAIN, NULL);
   if (document->is_text)
      return;

   put_text(document->json, "time_unit", profile->time_unit);
   json_t *snapshots = put_array(document->json, "timeline");
   for (uint32_t i = 0; i < profile->snapshot_count; i++)
      put_moment(append_object(snapshots), &profile->snapshots[i]);

   const struct timeline *timeline = &profile->timeline;
   if (!timeline->point_count)
      return;
   json_t *samples = put_object(document->json, "heap_over_time");
   json_t *types = put_array(samples, "types"), *points = put_array(samples, "points");
   for (uint32_t i = 0; i < timeline->type_count; i++)
      json_array_append_new(types, json_string(profile->types[timeline->types[i]].name));
   for (uint32_t i = 0; i < timeline->point_count; i++)
      put_point(append_object(points), timeline, &timeline->points[i]);
}
