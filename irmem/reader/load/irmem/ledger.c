/* The records of an irmem profile that come from the ledger: its moments and the timeline. */
#include <inttypes.h>
#include <string.h>

#include "reader/load/irmem/reader.h"
#include "reader/model/memory.h"

/* A later peak or last moment takes the place of an earlier one. */
static struct snapshot *
new_moment(struct reader *reader, const char *reason)
{
   bool replaces = !strcmp(reason, "peak") || !strcmp(reason, "last");
   for (uint32_t i = 0; replaces && i < reader->moment_count; i++) {
      if (reader->moments[i].reason == reason) {
         talloc_free(reader->moments[i].rows);
         return &reader->moments[i];
      }
   }
   return APPEND(reader, reader->moments, reader->moment_count);
}

struct row *
read_ledger_rows(struct reader *reader, uint64_t bytes, uint32_t *count)
{
   struct record *record = &reader->record;
   struct row *rows = NULL;
   uint64_t cells[4], sum = 0;
   *count = 0;
   while (sum <= RECORD_MAX_NUMBER && record_next_row(record, &record->rows, cells, 4)) {
      struct site_definition site = reader_site(reader, record_id(record, &record->rows, cells[1]));
      struct row row = {
         .type = reader_id(reader, ID_TYPE, cells[0]),
         .stack = site.stack,
         .region = site.region,
         .thread = site.thread,
         .count = record_amount(record, cells[2]),
         .bytes = record_amount(record, cells[3]),
      };
      *APPEND(reader->profile, rows, *count) = row;
      reader->profile->types[row.type].seen = true;
      sum += row.bytes;
   }
   if (sum != bytes)
      record_fail(record, "the ledger's rows add up to %" PRIu64 " bytes, not to its %" PRIu64, sum,
                  bytes);
   return rows;
}

void
read_ledger(struct reader *reader, const json_t *object)
{
   struct record *record = &reader->record;
   const char *reason = reader_name_at(reader, object, "reason");
   struct snapshot *moment = new_moment(reader, reason);
   *moment = (struct snapshot){
      .from_ledger = true,
      .has_rows = true,
      .reason = reason,
      .label = reader_text(reader, object, "label"),
      .time = (double)reader_number(reader, object, "allocations"),
      .allocated_bytes = reader_number(reader, object, "allocated_bytes"),
      .milliseconds = reader_number(reader, object, "milliseconds"),
      .heap_bytes =
         record_number(record, record_require(record, object, "heap_bytes"), "heap_bytes"),
      .blocks = reader_number(reader, object, "blocks"),
   };
   moment->rows = read_ledger_rows(reader, moment->heap_bytes, &moment->row_count);
   read_run_so_far(reader, object);
   read_compiler(reader, object);
   if (!strcmp(reason, "peak"))
      reader->profile->ledger_is_final = json_is_true(json_object_get(object, "final"));
}

/* At the same allocation, the peak comes before a census, and the last moment after it. */
static bool
goes_before(const struct snapshot *moment, const struct snapshot *other)
{
   if (moment->time != other->time)
      return moment->time < other->time;
   return !strcmp(moment->reason, "peak") || !strcmp(other->reason, "last");
}

void
reader_place_ledger(struct reader *reader)
{
   struct profile *profile = reader->profile;
   uint64_t index = 0;
   for (uint32_t i = 0; i < profile->snapshot_count; i++)
      index = MAX(index, profile->snapshots[i].index + 1);

   for (const struct snapshot *moment = reader->moments;
        moment && moment < reader->moments + reader->moment_count; moment++) {
      struct snapshot *place = profile_add_snapshot(profile, 0, moment->heap_bytes);
      for (; place > profile->snapshots && goes_before(moment, place - 1); place--)
         *place = place[-1];
      *place = *moment;
   }
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      if (profile->snapshots[i].from_ledger)
         profile->snapshots[i].index = index++;
   }
}

/* The place of each of the record's types among the timeline's. Several ids can have one name. */
static uint32_t *
read_timeline_types(struct reader *reader, const json_t *ids)
{
   struct profile *profile = reader->profile;
   struct timeline *timeline = &profile->timeline;
   uint32_t *places = NEW_ARRAY(reader, uint32_t, json_array_size(ids));
   uint32_t *ordinals = NEW_ARRAY(places, uint32_t, profile->type_count);
   for (size_t i = 0; i < json_array_size(ids); i++) {
      uint32_t type = reader_id(reader, ID_TYPE,
                                record_number(&reader->record, json_array_get(ids, i), "types"));
      if (!ordinals[type]) {
         *APPEND(profile, timeline->types, timeline->type_count) = type;
         ordinals[type] = timeline->type_count;
      }
      places[i] = ordinals[type] - 1;
   }
   return places;
}

static void
read_point(struct reader *reader, const json_t *row, const uint32_t *places, size_t place_count)
{
   struct record *record = &reader->record;
   struct timeline *timeline = &reader->profile->timeline;
   struct timeline_point *point = APPEND(reader->profile, timeline->points, timeline->point_count);
   uint64_t *figures[] = {&point->allocations,  &point->allocated_bytes,
                          &point->milliseconds, &point->heap_bytes,
                          &point->low,          &point->high};
   for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
      *figures[i] = record_number(record, json_array_get(row, i), "points");
   point->low = MIN(point->low, point->heap_bytes);
   point->high = MAX(point->high, point->heap_bytes);

   /* Other threads go on while a point is taken, so its types can come to a little too much. */
   const json_t *bytes = record_array(record, json_array_get(row, ARRAY_SIZE(figures)), "points");
   point->type_bytes = NEW_ARRAY(timeline->points, uint64_t, timeline->type_count);
   uint64_t left = point->heap_bytes;
   for (size_t i = 0; i < place_count; i++) {
      uint64_t part = record_number(record, json_array_get(bytes, i), "points");
      point->type_bytes[places[i]] += MIN(part, left);
      left -= MIN(part, left);
   }
}

void
read_timeline(struct reader *reader, const json_t *object)
{
   struct timeline *timeline = &reader->profile->timeline;
   talloc_free(timeline->types);
   talloc_free(timeline->points);
   *timeline = (struct timeline){0};

   const json_t *ids = reader_array(reader, object, "types");
   const json_t *points = reader_array(reader, object, "points");
   uint32_t *places = read_timeline_types(reader, ids);
   for (size_t i = 0; i < json_array_size(points); i++)
      read_point(reader, record_array(&reader->record, json_array_get(points, i), "points"), places,
                 json_array_size(ids));
   talloc_free(places);
}
