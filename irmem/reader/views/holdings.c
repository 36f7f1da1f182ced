/* What is live: by type, by owner and by unit. */
#include <string.h>

#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/usage.h"
#include "reader/views/views.h"

#define TOP_TYPES 10
#define WORST_UNITS 5

static json_t *
put_types(json_t *holder, const struct report *report, const struct type_sum *sums, uint32_t count)
{
   static const char *const kinds[] = {"untyped", "object", "overhead"};
   json_t *records = put_array(holder, "types");
   for (const struct type_sum *sum = sums; sum < sums + count; sum++) {
      json_t *record = append_object(records);
      put_text(record, "type", sum->type->name);
      put_text(record, "kind", kinds[sum->type->kind]);
      put_flag(record, "inferred", sum->type->inferred);
      if (report->profile->format == PROFILE_IRMEM)
         put_number(record, "count", sum->count);
      put_number(record, "bytes", sum->bytes);
      put_number(record, "name_bytes", sum->name_bytes);
      put_number(record, "total_bytes", sum->total_bytes);
      put_abandoned(record, report, sum->total_bytes, sum->abandoned_bytes);
   }
   return records;
}

/* How much of the whole heap has a type. */
static void
put_named(struct document *document, struct table *table)
{
   const struct report *report = document->report;
   const struct snapshot *snapshot = report->snapshot;
   uint64_t named = 0, inferred = 0;
   for (uint32_t i = 0; i < report->all_type_count; i++) {
      const struct type_sum *sum = &report->all_types[i];
      named += sum->type->kind != TYPE_UNTYPED ? sum->total_bytes : 0;
      inferred += sum->type->inferred ? sum->total_bytes : 0;
   }
   json_t *record = json_object_get(document->json, "snapshot");
   put_real(record, "named_percent",
            snapshot->heap_bytes ? 100 * (double)named / (double)snapshot->heap_bytes : 0);
   if (!profile_saw_ir(report->profile) || !snapshot->heap_bytes)
      return;

   const char *sentence =
      FORMAT(table, "Named: %s of the heap", words_share(table, named, snapshot->heap_bytes));
   if (inferred * 1000 >= snapshot->heap_bytes)
      sentence = FORMAT(table, "%s, or %s without inferred types", sentence,
                        words_share(table, named - inferred, snapshot->heap_bytes));
   if (snapshot->ralloc_bytes && !document->is_brief)
      sentence =
         FORMAT(table, "%s; %.1f%% of the %s in ralloc blocks, or %.1f%% without overhead rows",
                sentence, snapshot_named_percent(snapshot, true),
                words_size(table, snapshot->ralloc_bytes), snapshot_named_percent(snapshot, false));
   notes_add(table, &table->notes, STYLE_FAINT, words_sentence(table, sentence));
}

void
view_types(struct document *document)
{
   const struct report *report = document->report;
   const struct profile *profile = report->profile;
   const struct column columns[] = {
      {.type = COLUMN_NAME, "type"},
      {.type = COLUMN_COUNT, "count", "count", .dash_for_zero = true},
      /* In a Massif file this would only repeat the total. */
      {.type = COLUMN_BYTES,
       profile->format == PROFILE_IRMEM && !report_has_abandoned(report) ? "bytes" : "",
       "object"},
      {.type = COLUMN_BYTES, "name_bytes", "name", .dash_for_zero = true},
      ABANDONED_COLUMNS,
      {.type = COLUMN_BYTES, "total_bytes", "total"},
      {.type = COLUMN_SHARE, "total_bytes", "share"},
      {0},
   };
   if (report->snapshot->metric != METRIC_LIVE)
      return;
   json_t *records = NULL;
   if (profile->snapshot_count)
      records = put_types(document->json, report, report->all_types, report->all_type_count);
   if (report->focus)
      records = put_types(json_object_get(document->json, "focus"), report, report->types,
                          report->type_count);

   struct table *table = document_table(document, "Types", "Type", columns);
   if (report->options->threshold_given)
      table->remainder_suffix = FORMAT(table, " under %g%%", report->options->threshold);
   bool only_top = document->is_brief && document->topics & (TOPIC_OVERVIEW | TOPIC_TREE) &&
                   !report->options->threshold_given;
   bool any_inferred = false;
   for (size_t i = 0; i < json_array_size(records); i++) {
      const struct type *type = report->types[i].type;
      struct table_row *row = table_add_row(table, NULL, json_array_get(records, i));
      row->label = type_label(table, type->name, type->inferred);
      row->style = type->kind == TYPE_OBJECT ? STYLE_PLAIN : STYLE_FAINT;
      row->minor =
         type->kind != TYPE_UNTYPED &&
         ((only_top && i >= TOP_TYPES) || report_folds(report, report->types[i].total_bytes));
      row->major = type->kind == TYPE_UNTYPED;
      any_inferred |= type->inferred && !row->minor;
   }

   const struct snapshot *snapshot = report->snapshot;
   if (any_inferred)
      notes_add(table, &table->notes, STYLE_FAINT,
                "Inferred types come from function names, and are lower bounds.");
   if (snapshot->from_ledger)
      notes_add(
         table, &table->notes, STYLE_FAINT,
         "These types are learned from other blocks of the same code; the bytes are counted.");
   if (profile->format == PROFILE_IRMEM && profile->snapshot_count && !report->focus)
      put_named(document, table);
}

void
view_owners(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "owner"},
      {.type = COLUMN_COUNT, "count", "count"},
      {.type = COLUMN_BYTES, "bytes", "heap"},
      {.type = COLUMN_SHARE, "bytes", "share"},
      {0},
   };
   const struct report *report = document->report;
   const struct profile *profile = report->profile;
   if (profile->format != PROFILE_IRMEM || report->census->from_ledger)
      return;

   bool is_shown = report->census == report->snapshot;
   if (!is_shown)
      report = report_at(document, report, report->census);
   struct usages owners = usage_by_owner(document, report);
   json_t *records = put_array(document->json, "owners");
   struct table *table = document_table(
      document, "Owners",
      is_shown ? "Owner"
               : FORMAT(document, "Owner, in %s", snapshot_label(document, report->census)),
      columns);
   table->whole = report->bytes;
   table->plain_numbers = false;
   table->page_only = (!is_shown || holders_are_shown(report)) && document->is_brief;
   for (uint32_t i = 0; i < owners.count; i++) {
      json_t *record = append_object(records);
      put_text(record, "owner", owners.items[i].name);
      put_number(record, "bytes", owners.items[i].bytes);
      put_number(record, "count", owners.items[i].count);
      if (profile->owner_count > 1 && profile_saw_ir(profile) && report->bytes)
         table_add_row(table, NULL, record);
   }
}

static int
order_units(const void *left, const void *right)
{
   const struct unit *a = left, *b = right;
   int order = DESCENDING(a->bytes, b->bytes);
   if (!order)
      order = DESCENDING(b->self.name, a->self.name);
   if (!order)
      order = DESCENDING(b->parent.name, a->parent.name);
   return order ? order : strcmp(a->stage, b->stage);
}

static json_t *
put_unit(json_t *record, const struct profile *profile, const struct unit *unit)
{
   if (unit->self.name >= 0)
      put_number(record, "name", (uint64_t)unit->self.name);
   put_text(record, "label", unit->self.label);
   if (unit->parent.name >= 0)
      put_number(record, unit->parent.kind, (uint64_t)unit->parent.name);
   put_text(record, !strcmp(unit->parent.kind, "pipeline") ? "pipeline_label" : "program_label",
            unit->parent.label);
   put_flag(record, "failed", unit->failed);
   put_flag(record, "cached", unit->cached);
   put_text(record, "source_file", profile_source_file(profile, unit->source_hash));
   put_text(record, "stage", unit->stage);
   put_text(record, "source_hash", unit->source_hash);
   put_text(record, "file", unit->file);
   put_number(record, "bytes", unit->bytes);
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      put_number(record, ir_kinds[ir].bytes_key, unit->irs[ir].bytes);
      if (ir_kinds[ir].copies_key)
         put_number(record, ir_kinds[ir].copies_key, unit->irs[ir].copies);
   }
   put_boolean(record, "judged", unit->judged);

   json_t *findings = unit->findings.count ? put_object(record, "findings") : NULL;
   uint64_t waste = 0;
   for (uint32_t i = 0; i < unit->findings.count; i++) {
      const struct finding *finding = &unit->findings.items[i];
      json_t *figures = put_object(findings, finding->rule);
      put_number(figures, "count", finding->count);
      put_number(figures, "bytes", finding->bytes);
      waste += finding->bytes;
   }
   if (unit->judged)
      put_number(record, "waste_bytes", waste);
   return record;
}

static struct table *
create_unit_table(struct document *document, bool only_worst)
{
   static const struct column by_hash = {
      .type = COLUMN_TEXT, "source_hash", "source hash", .absent = "-"};
   static const struct column by_file = {
      .type = COLUMN_SOURCE, "source_file", "source", .absent = "-"};
   const struct column first[] = {
      {.type = COLUMN_NAME, "name"},
      json_object_size(document->report->profile->source_files) ? by_file : by_hash,
      {.type = COLUMN_BYTES, "bytes", "keeps"},
      {0},
   };
   static const struct column last[] = {
      {.type = COLUMN_BYTES, "waste_bytes", "waste", .absent = "?", .min_width = 90}, {0}};
   struct table *table =
      document_table(document, "Shaders", only_worst ? "Worst shaders" : "Shader", first);
   for (const struct ir_description *ir = ir_kinds; ir < ir_kinds + IR_COUNT; ir++)
      table_add_columns(table, (struct column[]){{.type = COLUMN_BYTES, ir->bytes_key, ir->name},
                                                 {.type = COLUMN_COUNT, ir->copies_key, "copies"},
                                                 {0}});
   table_add_columns(table, last);
   table->no_sums = true; /* their worst states are of different moments */
   table->rows.terminal_limit = only_worst ? WORST_UNITS : 0;
   return table;
}

void
view_units(struct document *document)
{
   const struct profile *profile = document->report->profile;
   uint32_t count = profile->unit_count - 1, judged = 0;
   json_t *records = profile->format == PROFILE_IRMEM ? put_array(document->json, "shaders") : NULL;
   if (!count)
      return;

   struct unit *units =
      memory_check(talloc_memdup(document, profile->units + 1, count * sizeof(*units)));
   SORT(units, count, order_units);
   bool only_worst = document->topics & TOPIC_OVERVIEW && count > WORST_UNITS;
   struct table *table = create_unit_table(document, only_worst);
   table->page_only = document->is_brief && document->topics & TOPIC_OVERVIEW && !units->bytes;
   for (const struct unit *unit = units; unit < units + count; unit++) {
      struct table_row *row =
         table_add_row(table, NULL, put_unit(append_object(records), profile, unit));
      row->label = unit_label(table, unit);
      row->minor = report_folds(document->report, unit->bytes);
      judged += unit->judged;
   }

   put_number(document->json, "median_shader_bytes", units[count / 2].bytes);
   put_number(document->json, "judged_shaders", profile->judged_units);
   if (count > 2) {
      struct table_row *median = table_add_row(table, NULL, json_array_get(records, count / 2));
      median->label = "the median shader";
      median->pinned = true;
   }
   const char *tally =
      profile->units_uncounted
         ? FORMAT(table, "irmem could not count the shaders. It saw %s and judged %s",
                  words_number(table, count), words_number(table, judged))
         : FORMAT(table, "%s in the run, %s judged", words_count(table, count, "shader"),
                  judged == count ? "all" : words_number(table, judged));
   notes_add(table, &table->notes, STYLE_FAINT,
             FORMAT(table, "%s, each in its worst state%s.", tally,
                    only_worst ? "; see --by shader" : ""));
}
