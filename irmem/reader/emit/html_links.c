/* Where a click on a table's row leads: to the heap that holds its bytes, narrowed to them. */
#include <inttypes.h>
#include <string.h>

#include "reader/emit/html.h"
#include "reader/model/names.h"
#include "reader/views/usage.h"

static const char *
text_of(const json_t *record, const char *key)
{
   return json_string_value(json_object_get(record, key));
}

static void
add_filter(json_t *filters, const char *key, const char *label)
{
   if (label)
      json_array_append_new(filters, json_pack("[so]", key, html_text(label)));
}

/* The API uses a name again once its shader is deleted, so the source has to match too. */
static bool
has_rows_of_unit(const struct html_heap *heap, const struct table_row *row)
{
   const struct report *report = heap->report;
   const char *hash = text_of(row->record, "source_hash");
   bool found = false;
   for (uint32_t i = 0, last = 0; !found && i < report->row_count; i++) {
      uint32_t id = report->rows[i].unit;
      if (!id || id == UNIT_OTHERS || id == last)
         continue;
      const struct unit *unit = &report->profile->units[last = id];
      if (hash && unit->source_hash && strcmp(hash, unit->source_hash) != 0)
         continue;
      void *scratch = NEW(NULL, char);
      found = !strcmp(unit_label(scratch, unit), row->label);
      talloc_free(scratch);
   }
   return found;
}

/* The compile of that index or, for 0, the largest that compiled the source. */
static const struct html_heap *
find_compile(const struct html_heaps *heaps, uint64_t index, const char *source_hash)
{
   for (const struct html_heap *heap = heaps->items; heap < heaps->items + heaps->count; heap++) {
      const struct compile *compile = heap->report->snapshot->compile;
      bool matches = compile && compile->index == index;
      for (uint32_t i = 0; compile && source_hash && i < compile->source_count; i++)
         matches |= !strcmp(compile->source_hashes[i], source_hash);
      if (matches)
         return heap;
   }
   return NULL;
}

/* A unit that is not among the largest of the census may still have had one of the largest
 * compiles.
 */
static const struct html_heap *
link_unit(const struct html_heaps *heaps, const struct table_row *row, json_t *filters)
{
   const struct html_heap *census = html_heap_of(heaps, heaps->items[0].report->census);
   if (!census || !row->label || !has_rows_of_unit(census, row))
      return find_compile(heaps, 0, text_of(row->record, "source_hash"));
   add_filter(filters, "shader", row->label);
   return census;
}

/* What the table's first figure measures tells which heap a function's row is of. */
static const struct html_heap *
link_function(const struct html_heaps *heaps, const struct html_heap *heap,
              const struct table *table, const char *function, json_t *filters)
{
   const char *figure = table->columns[1].key;
   add_filter(filters, !strcmp(figure, "total_bytes") ? "function" : "site", function);
   return !strcmp(figure, "allocated_bytes") ? html_heap_named(heaps, "allocated") : heap;
}

/* No filter can leave the phases out, so it would take in the bytes of such a row too. */
static bool
is_also_in_a_phase(const struct table_rows *rows, const char *pass)
{
   for (uint32_t i = 0; i < rows->count; i++) {
      const struct table_row *row = rows->items[i];
      const char *other = text_of(row->record, "phase") ? text_of(row->record, "pass") : NULL;
      if ((other && !strcmp(other, pass)) || is_also_in_a_phase(&row->children, pass))
         return true;
   }
   return false;
}

json_t *
html_link(const struct html_heaps *heaps, const struct table *table, const struct table_row *row)
{
   const json_t *record = row->record;
   const struct report *report = heaps->items[0].report;
   const struct html_heap *heap =
      table->snapshot ? html_heap_of(heaps, table->snapshot) : heaps->items;
   bool is_change = json_is_object(json_object_get(record, "bytes"));
   if (!record || row->pinned || (report->base && !is_change && !text_of(record, "status")))
      return NULL;

   const char *pass =
      text_of(record, "phase") || text_of(record, "call") ? NULL : text_of(record, "pass");
   if (pass && (!strcmp(pass, NO_PASS) || is_also_in_a_phase(&table->rows, pass)))
      return NULL;

   json_t *filters = json_array();
   if (text_of(record, "status")) {
      heap = html_heap_named(heaps, text_of(record, "rule"));
   } else if (text_of(record, "stage")) {
      heap = link_unit(heaps, row, filters);
   } else if (text_of(record, "call")) {
      heap =
         find_compile(heaps, (uint64_t)json_integer_value(json_object_get(record, "index")), NULL);
   } else if (text_of(record, "function")) {
      heap = link_function(heaps, heap, table, text_of(record, "function"), filters);
   } else if (text_of(record, "type")) {
      add_filter(filters, "type",
                 type_label(table, text_of(record, "type"), json_object_get(record, "inferred")));
   } else {
      add_filter(filters, "pass", text_of(record, "phase"));
      for (enum report_key key = 0; key < KEY_COUNT; key++) {
         if (key != KEY_SITE)
            add_filter(filters, report_key_names[key], text_of(record, report_key_names[key]));
      }
      heap = json_array_size(filters) ? heap : NULL;
   }

   const struct compile *compile = heap ? heap->report->snapshot->compile : NULL;
   const char *instead = compile && text_of(record, "stage")
                            ? FORMAT(table, "see all of compile %" PRIu64, compile->index)
                            : NULL;
   if (heap)
      return json_pack("{so so so*}", "heap", html_text(heap->id), "only", filters, "instead",
                       html_text(instead));
   json_decref(filters);
   return NULL;
}
