/* "At the peak": the largest types, passes, functions and threads of the ledger's peak, for a
 * report whose census is of another moment. */
#include <inttypes.h>
#include <string.h>

#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/usage.h"
#include "reader/views/views.h"

#define NEAR_PEAK_PERCENT 97
#define BRIEF_ROWS 3
#define MOST_ROWS 10
#define LEAST_PERCENT 2 /* of the peak, for a row of the brief report */

/* One of the ways to divide the peak. */
struct peak_division {
   struct table *table;
   struct table_row *heading; /* on the page, which sorts rows only under their heading */
   json_t *records;
   bool is_text;
   const char *key;
   uint32_t room;
   uint64_t least_bytes;
};

static struct peak_division
begin_part(struct document *document, struct table *table, const char *list, const char *key)
{
   return (struct peak_division){
      .table = table,
      .records = put_array(json_object_get(document->json, "at_peak"), list),
      .is_text = document->is_text,
      .key = key,
      .room = document->is_brief ? BRIEF_ROWS : MOST_ROWS,
      .least_bytes = document->is_brief ? MAX(table->whole * LEAST_PERCENT / 100, 1) : 1,
   };
}

/* Gives NULL if the entry is too small, or one too many. */
static json_t *
add_entry(struct peak_division *part, const char *name, const char *label, uint64_t bytes)
{
   if (!part->room || bytes < part->least_bytes)
      return NULL;
   part->room--;
   json_t *record = append_object(part->records);
   put_text(record, part->key, name);
   put_number(record, "bytes", bytes);
   const bool is_first = json_array_size(part->records) == 1;
   if (part->is_text) {
      label = FORMAT(part->table, "%-9s %s", is_first ? part->key : "", label);
   } else if (is_first) {
      part->heading = table_add_row(part->table, NULL, NULL);
      part->heading->label = FORMAT(part->table, "by %s", part->key);
      part->heading->style = STYLE_BOLD;
   }
   table_add_row(part->table, part->heading, record)->label = label;
   return record;
}

static void
add_types(struct peak_division part, const struct report *peak)
{
   for (const struct type_sum *sum = peak->types; sum < peak->types + peak->type_count; sum++) {
      const char *label = type_label(part.table, sum->type->name, sum->type->inferred);
      json_t *record = add_entry(&part, sum->type->name, label, sum->total_bytes);
      if (record)
         put_flag(record, "inferred", sum->type->inferred);
   }
}

static void
add_passes(struct peak_division part, struct usages passes)
{
   bool has_pass = false;
   for (uint32_t i = 0; i < passes.count; i++)
      has_pass |= strcmp(passes.items[i].name, NO_PASS) != 0;
   for (const struct usage *pass = passes.items; pass < passes.items + passes.count; pass++) {
      bool is_none = !strcmp(pass->name, NO_PASS);
      if (is_none && !pass->phase)
         continue;
      const char *label = is_none && !has_pass ? pass->phase
                          : is_none     ? FORMAT(part.table, "%s, in no known pass", pass->phase)
                          : pass->phase ? FORMAT(part.table, "%s, in %s", pass->name, pass->phase)
                                        : pass->name;
      json_t *record = add_entry(&part, pass->name, label, pass->bytes);
      if (record)
         put_text(record, "phase", pass->phase);
   }
}

/* On a stripped driver, the code under an API call is just that call's phase again. */
static bool
repeats_a_phase(const struct document *document, const struct usage *function)
{
   const json_t *passes = json_object_get(json_object_get(document->json, "at_peak"), "passes");
   for (size_t i = 0; function->nameless && i < json_array_size(passes); i++) {
      uint64_t bytes = get_number(json_array_get(passes, i), "bytes");
      if (MAX(bytes, function->bytes) - MIN(bytes, function->bytes) <= bytes / 50)
         return true;
   }
   return false;
}

static void
add_functions(const struct document *document, struct peak_division part, struct usages functions)
{
   for (const struct usage *usage = functions.items; usage < functions.items + functions.count;
        usage++) {
      if (!document->is_brief || !repeats_a_phase(document, usage))
         add_entry(&part, usage->name,
                   usage->nameless ? usage->name : name_shorten(part.table, usage->name),
                   usage->bytes);
   }
}

static void
add_threads(struct peak_division part, struct usages threads)
{
   for (const struct usage *usage = threads.items; usage < threads.items + threads.count; usage++)
      add_entry(&part, usage->name, usage->name, usage->bytes);
}

static void
add_compiles(struct peak_division part, const struct profile *profile)
{
   for (const struct compile **at = compiles_at_run_peak(part.table, profile); *at; at++) {
      const struct compile *compile = *at;
      json_t *record = add_entry(
         &part, compile_identity(part.table, profile, compile),
         FORMAT(part.table, "%" PRIu64 ": %s", compile->index, compile_label(part.table, compile)),
         compile->bytes_at_run_peak);
      if (record) {
         put_number(record, "index", compile->index);
         put_text(record, "call", compile->call);
         put_text(record, "thread", thread_label(part.table, profile, compile->thread, false));
      }
   }
}

/* A report on the peak needs this only where it is the default: it then fills the first screen. */
static bool
is_needed(const struct report *report, const struct snapshot *peak)
{
   if (!peak || !peak->heap_bytes || report->snapshot->metric != METRIC_LIVE ||
       report->snapshot->of_compiles)
      return false;
   if (report->snapshot == peak)
      return !report->options->snapshot && profile_saw_ir(report->profile);
   return report->snapshot->heap_bytes * 100 < peak->heap_bytes * NEAR_PEAK_PERCENT;
}

void
view_peak(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_NAME, "name"},
      {.type = COLUMN_BYTES, "bytes", "heap"},
      {.type = COLUMN_SHARE, "bytes", "share"},
      {0},
   };
   const struct report *report = document->report;
   const struct snapshot *snapshot = profile_ledger(report->profile, "peak");
   if (!report->snapshot->of_compiles) {
      say_overlapping_compiles(document);
      say_usual_compile(document);
   }
   if (!is_needed(report, snapshot))
      return;

   struct report *peak = report_at(document, report, snapshot);
   peak->has_totals = false;
   put_moment(put_object(document->json, "at_peak"), snapshot);
   const char *heading = FORMAT(document, "At the peak, %s", words_size(document, peak->bytes));
   struct table *table = document_table(document, "At the peak", heading, columns);
   table->whole = peak->bytes;
   table->snapshot = snapshot;

   table->keeps_rows = true;
   /* The table of types, which follows, is of the peak too if the report is. */
   const bool has_types = !document->is_text || report->snapshot != snapshot;
   if (has_types)
      add_types(begin_part(document, table, "types", "type"), peak);
   add_compiles(begin_part(document, table, "compiles", "compile"), report->profile);
   add_passes(begin_part(document, table, "passes", "pass"),
              usage_by_pass(table, peak, LEVEL_PASS));
   add_functions(document, begin_part(document, table, "functions", "function"),
                 usage_by_named_function(table, peak));
   struct usages threads = usage_by_thread(table, peak);
   if (threads.count > 1 && threads.items[1].bytes * 100 >= peak->bytes * LEAST_PERCENT)
      add_threads(begin_part(document, table, "threads", "thread"), threads);
   if (has_types)
      notes_add(table, &table->notes, STYLE_FAINT,
                "Types are learned from other blocks of the same code.");
}
