/* IRMEM_COUNT's counters, summed by name, and within a name by region and by line. */
#include <string.h>

#include "reader/model/names.h"
#include "reader/views/views.h"

#define WIDEST_PATH 45

static const struct {
   const char *list, *key, *preposition;
} ways[] = {{"by_region", "region", "in"}, {"by_line", "location", "at"}};

/* A counter as one of those ways sees it. */
struct counter_entry {
   const struct counter *counter;
   size_t way;
   const char *label;
};

static int
order_entries(const void *left, const void *right)
{
   const struct counter_entry *a = left, *b = right;
   int order = strverscmp(a->counter->name, b->counter->name);
   return order ? order : strverscmp(a->label, b->label);
}

/* Adds to the last record if it has this label, and otherwise to a new one. */
static json_t *
add_to_last(json_t *records, const char *key, const char *label, uint64_t calls, int64_t sum)
{
   json_t *record = json_array_get(records, json_array_size(records) - 1);
   if (!record || strcmp(json_string_value(json_object_get(record, key)), label) != 0)
      json_object_set_new(record = append_object(records), key, json_string(label));
   put_number(record, "calls", get_number(record, "calls") + calls);
   put_number(record, "sum", get_number(record, "sum") + (uint64_t)sum);
   return record;
}

static json_t *
put_counters(struct document *document, const struct profile *profile)
{
   uint32_t count = 2 * profile->counter_count;
   struct counter_entry *entries = NEW_ARRAY(document, struct counter_entry, count);
   for (uint32_t i = 0; i < count; i += 2) {
      const struct counter *counter = &profile->counters[i / 2];
      entries[i] =
         (struct counter_entry){counter, 0, region_path(document, profile, counter->region)};
      entries[i + 1] = (struct counter_entry){
         counter, 1, FORMAT(document, "%s:%u", counter->file, counter->line)};
   }
   SORT(entries, count, order_entries);

   json_t *records = count ? put_array(document->json, "counters") : NULL;
   for (const struct counter_entry *entry = entries; entry < entries + count; entry++) {
      const struct counter *counter = entry->counter;
      json_t *total = add_to_last(records, "counter", counter->name,
                                  entry->way ? 0 : counter->calls, entry->way ? 0 : counter->sum);
      json_t *parts = json_object_get(total, ways[entry->way].list);
      add_to_last(parts ? parts : put_array(total, ways[entry->way].list), ways[entry->way].key,
                  entry->label, counter->calls, counter->sum);
   }
   return records;
}

void
view_counters(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "counter"},
      {.type = COLUMN_COUNT, "calls", "calls"},
      {.type = COLUMN_COUNT, "sum", "sum"},
      {0},
   };
   struct table *table = document_table(document, "Counters", "Counter", columns);
   json_t *records = put_counters(document, document->report->profile), *record, *part;
   size_t i, j;
   json_array_foreach(records, i, record) {
      struct table_row *row = table_add_row(table, NULL, record);
      for (size_t way = 0; way < ARRAY_SIZE(ways); way++) {
         json_array_foreach(json_object_get(record, ways[way].list), j, part) {
            const char *label = json_string_value(json_object_get(part, ways[way].key));
            table_add_row(table, row, part)->label =
               FORMAT(table, "%s %s", ways[way].preposition, path_fit(label, WIDEST_PATH));
         }
      }
   }
}
