/* The page's tables. A cell that is null is unknown or does not apply, and stays empty. */
#include "model/memory.h"
#include "report/diff.h"
#include "report/html_data.h"
#include "report/names.h"
#include "report/shaders.h"
#include "report/usage.h"
#include "report/words.h"

/* A table ends at this many rows, or once they take this much of the page. */
#define MAX_ROWS 300
#define MAX_TABLE_BYTES 80000

struct table {
   json_t *rows;
   size_t bytes;
   uint32_t left_out;
   uint64_t left_out_bytes;
};

/* Takes over `row`. `bytes` is what the row adds to the remainder if there is no room for it. */
static void
add_row(struct table *table, json_t *row, uint64_t bytes)
{
   if (!table->rows)
      table->rows = json_array();
   if (json_array_size(table->rows) < MAX_ROWS && table->bytes < MAX_TABLE_BYTES) {
      table->bytes += html_dump(row, NULL);
      json_array_append(table->rows, row);
   } else {
      table->left_out++;
      table->left_out_bytes += bytes;
   }
   json_decref(row);
}

/* `columns` is JSON. A table with no rows is left out. */
static void
add_table(const void *context, json_t *tables, const char *title, const char *columns,
          const struct table *table)
{
   if (!table->rows)
      return;
   const char *rest = NULL;
   if (table->left_out)
      rest = FORMAT(context, "%s more", words_number(context, table->left_out));
   if (table->left_out_bytes)
      rest = FORMAT(context, "%s, with %s", rest, words_size(context, table->left_out_bytes));
   json_array_append_new(tables, json_pack("{ss so so ss*}", "title", title, "columns",
                                           json_loads(columns, 0, NULL), "rows", table->rows,
                                           "remainder", rest));
}

static json_t *
unless_zero(uint64_t number)
{
   return number ? html_number(number) : json_null();
}

static void
add_types(const void *context, json_t *tables, const struct report *report)
{
   bool has_names = false;
   for (uint32_t i = 0; i < report->type_count; i++)
      has_names |= report->types[i].name_bytes > 0;

   struct table table = {0};
   for (uint32_t i = 0; i < report->type_count && report->snapshot->has_rows; i++) {
      const struct type_sum *sum = &report->types[i];
      add_row(&table,
              json_pack("[oooooo]", html_text(type_label(context, sum->type)),
                        unless_zero(sum->count), has_names ? html_number(sum->bytes) : json_null(),
                        unless_zero(sum->name_bytes), html_number(sum->total_bytes),
                        html_number(sum->total_bytes)),
              sum->total_bytes);
   }
   add_table(context, tables, "Types",
             "[[\"Type\", \"name\"], [\"Count\", \"count\"], [\"Objects\", \"size\"],"
             "[\"Names\", \"size\"], [\"Total\", \"size\"], [\"Share\", \"share\"]]",
             &table);
}

static void
add_usages(const void *context, json_t *tables, const char *title, struct usages usages)
{
   struct table table = {0};
   for (uint32_t i = 0; i < usages.count; i++) {
      const struct usage *usage = &usages.items[i];
      add_row(&table,
              json_pack("[oo?o?oooooo]", html_text(name_shorten(context, usage->name)),
                        html_text(usage->location), html_text(usage->phase),
                        unless_zero(usage->allocations), unless_zero(usage->allocated_bytes),
                        unless_zero(usage->peak_bytes), unless_zero(usage->total_bytes),
                        html_number(usage->bytes), html_number(usage->bytes)),
              usage->bytes);
   }
   add_table(
      context, tables, title,
      "[[\"Name\", \"name\"], [\"Source\", \"source\"], [\"Phase\", \"text\"],"
      "[\"Allocations\", \"count\"], [\"Allocated\", \"size\"], [\"Peak in one call\", \"size\"],"
      "[\"Live, with callees\", \"size\"], [\"Live\", \"size\"], [\"Share\", \"share\"]]",
      &table);
}

static void
add_shaders(const void *context, json_t *tables, const struct profile *profile)
{
   struct shader_list list = shaders_by_size(context, profile);
   struct table table = {0};
   for (uint32_t i = 0; i < list.count; i++) {
      const struct shader *shader = &list.items[i];
      add_row(&table,
              json_pack("[oo?oooo]", html_text(shader_label(context, shader)),
                        html_text(shader->source_hash), unless_zero(shader->glsl_bytes),
                        unless_zero(shader->nir_bytes), unless_zero(shader->nir_copies),
                        html_number(shader->bytes)),
              shader->bytes);
   }
   add_table(context, tables, "Shaders",
             "[[\"Shader\", \"name\"], [\"Source hash\", \"text\"], [\"GLSL IR\", \"size\"],"
             "[\"NIR\", \"size\"], [\"NIR copies\", \"count\"], [\"Keeps at worst\", \"size\"]]",
             &table);
}

static json_t *
difference(const uint64_t pair[2])
{
   return json_real((double)pair[AFTER] - (double)pair[BEFORE]);
}

static void
add_changes(const void *context, json_t *tables, const struct report *report, enum diff_kind kind)
{
   static const char *const titles[DIFF_KIND_COUNT] = {"Changes by type", "By function",
                                                       "By shader", "By pass", "By finding"};
   struct changes changes = diff_changes(context, report, kind);
   struct table table = {0};
   for (uint32_t i = 0; i < changes.count; i++) {
      const struct change *change = &changes.items[i];
      bool compares = !change->unchecked[BEFORE] && !change->unchecked[AFTER];
      bool has_counts = compares && diff_has_counts(report);
      json_t *row = json_pack("[o]", html_text(change->name));
      json_array_append_new(row, has_counts ? difference(change->count) : json_null());
      json_array_append_new(row, change->peak_bytes[BEFORE] || change->peak_bytes[AFTER]
                                    ? difference(change->peak_bytes)
                                    : json_null());
      for (unsigned side = BEFORE; side <= AFTER; side++)
         json_array_append_new(row, change->unchecked[side] ? json_string("not checked")
                                                            : html_number(change->bytes[side]));
      json_array_append_new(row, compares ? difference(change->bytes) : json_null());
      add_row(&table, row, 0);
   }
   add_table(
      context, tables, titles[kind],
      "[[\"Name\", \"name\"], [\"Change in count\", \"count\"], [\"Change in peak\", \"change\"],"
      "[\"Before\", \"size\"], [\"After\", \"size\"], [\"Change\", \"change\"]]",
      &table);
}

json_t *
html_tables(const void *context, const struct report *report)
{
   json_t *tables = json_array();
   for (enum diff_kind kind = 0; report->base && kind < DIFF_KIND_COUNT; kind++)
      add_changes(context, tables, report, kind);
   add_types(context, tables, report);
   if (report->base)
      return tables;

   struct usages functions = usage_by_function(context, report);
   add_usages(context, tables, "Allocating functions", functions);
   usage_sort_by_total(functions);
   add_usages(context, tables, "All functions", functions);
   add_usages(context, tables, "Phases (inferred)", usage_by_phase(context, report));
   add_usages(context, tables, "Passes (inferred)", usage_by_pass(context, report));
   add_usages(context, tables, "Regions", usage_by_region(context, report));
   if (report->profile->owner_count > 1)
      add_usages(context, tables, "Owners", usage_by_owner(context, report));
   add_shaders(context, tables, report->profile);
   return tables;
}
