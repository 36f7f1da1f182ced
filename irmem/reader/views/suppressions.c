/* What each suppression took out. */
#include "reader/verdict/suppress.h"
#include "reader/views/views.h"

void
view_suppressions(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "rule"},
      {.type = COLUMN_COUNT, "count", "matched"},
      {.type = COLUMN_BYTES, "bytes", "heap"},
      {0},
   };
   const struct suppressions *list = document->report->options->suppressions;
   json_t *records = list ? put_array(document->json, "suppressions") : NULL;
   struct table *table = document_table(document, "Suppressions", "Suppression", columns);
   for (uint32_t i = 0; list && i < list->count; i++) {
      json_t *record = append_object(records);
      const char *label = FORMAT(table, "%u ", i + 1);
      for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++) {
         const char *pattern = list->entries[i].patterns[field];
         put_text(record, suppression_keys[field], pattern);
         if (pattern)
            label = FORMAT(table, "%s %s=%s", label, suppression_keys[field], pattern);
      }
      put_number(record, "count", document->report->suppressed[i].count);
      put_number(record, "bytes", document->report->suppressed[i].bytes);
      table_add_row(table, NULL, record)->label = label;
   }
}
