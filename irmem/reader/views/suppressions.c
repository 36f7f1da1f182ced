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
   json_t *records = memory_own_json(document, json_array());
   struct table *table = document_table(document, "Suppressions", "Suppression", columns);
   bool has_default = false;
   for (uint32_t i = 0; list && i < list->count; i++) {
      const struct suppression *entry = &list->entries[i];
      const struct suppressed *matched = &document->report->suppressed[i];
      if (entry->is_default && !matched->count)
         continue;
      json_t *record = append_object(records);
      const char *label = entry->is_default ? "default:" : FORMAT(table, "%u ", i + 1);
      for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++) {
         const char *pattern = entry->patterns[field];
         put_text(record, suppression_keys[field], pattern);
         if (pattern)
            label = FORMAT(table, "%s %s=%s", label, suppression_keys[field], pattern);
      }
      put_flag(record, "default", entry->is_default);
      put_number(record, "count", matched->count);
      put_number(record, "bytes", matched->bytes);
      struct table_row *row = table_add_row(table, NULL, record);
      row->label = label;
      notes_add(table, &row->notes, STYLE_FAINT, entry->is_default ? entry->comment : NULL);
      has_default |= entry->is_default;
   }
   if (has_default)
      notes_add(table, &table->notes, STYLE_FAINT, "--no-default-suppressions shows those blocks.");
   if (json_array_size(records))
      json_object_set(document->json, "suppressions", records);
}
