/* What to change, and what the suppressions took out. */
#include "report/suppress.h"
#include "report/views/views.h"
#include "report/words.h"

static void
put_figures(json_t *object, const struct report *report, const struct finding *finding)
{
   if (!finding->inferred)
      put_number(object, "count", finding->count);
   put_number(object, "bytes", finding->bytes);
   if (report->census->has_resident)
      put_number(object, "resident_bytes", finding->resident_bytes);
   put_nonzero(object, "used_bytes", finding->used_bytes);
   put_nonzero(object, "shaders", finding->units);
   put_flag(object, "inferred", finding->inferred);
}

static void
put_verdict(json_t *record, const struct report *report, const struct verdict *verdict)
{
   put_text(record, "rule", verdict->rule.name);
   put_text(record, "status", finding_status_name(verdict->status));
   put_text(record, "severity", severity_name(verdict->rule.severity));
   put_text(record, "reason", verdict->reason);
   if (verdict->status == FINDING_UNCHECKED)
      return;

   bool live = verdict->live.status != FINDING_UNCHECKED;
   put_figures(record, report, live ? &verdict->live : &verdict->run);
   put_text(record, "source",
            !live                                 ? "run"
            : verdict->snapshot == report->census ? "snapshot"
                                                  : "exit");
   if (verdict->run.status != FINDING_UNCHECKED)
      put_figures(put_object(record, "run"), report, &verdict->run);
   if (verdict->suppressed_bytes) {
      json_t *suppressed = put_object(record, "suppressed");
      put_number(suppressed, "count", verdict->suppressed_count);
      put_number(suppressed, "bytes", verdict->suppressed_bytes);
   }
}

/* "44,558 builtins in 2,904 shaders" */
static const char *
summarise(const void *context, const struct verdict *verdict, const struct finding *finding)
{
   if (finding->inferred)
      return "inferred; a lower bound";

   const char *count = words_count(context, finding->count, verdict->rule.noun);
   if (finding->used_bytes)
      return FORMAT(
         context, "%s %s %s full", count, finding->count == 1 ? "is" : "are",
         words_share(context, finding->used_bytes, finding->used_bytes + finding->bytes));
   if (finding->units && !verdict->rule.counts_units)
      return FORMAT(context, "%s in %s", count, words_count(context, finding->units, "shader"));
   return count;
}

/* Which moment the figures are from, or NULL if that is simply the snapshot shown. */
static const char *
moment_sentence(const void *context, const struct report *report, const struct verdict *verdict)
{
   const struct finding *run = &verdict->run;
   if (verdict_shown(verdict) == run)
      return verdict->live.status == FINDING_CLEAN
                ? "None is live in this snapshot: the figures are for all shaders of the run."
                : "This snapshot could not tell: the figures are for all shaders of the run.";

   bool at_exit = verdict->snapshot != report->census;
   if (run->count <= verdict->live.count)
      return at_exit ? "Judged at exit." : NULL;
   return FORMAT(context, "%sOver the whole run: %s, %s.", at_exit ? "Judged at exit. " : "",
                 summarise(context, verdict, run), words_size(context, run->bytes));
}

static void
add_advice(struct document *document, struct table *table, json_t *record,
           const struct verdict *verdict)
{
   static const enum style severity_styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN};
   const struct report *report = document->report;
   bool is_application = verdict->rule.fixer == FIXER_APPLICATION;
   put_text(record, "fix", is_application ? "application" : "compiler");
   put_text(record, "summary", summarise(table, verdict, verdict_shown(verdict)));
   put_text(record, "advice", verdict->rule.advice);
   struct table *evidence = put_evidence(document, record, verdict);

   json_t *shown = memory_own_json(table, json_copy(record));
   if (verdict_shown(verdict) == &verdict->run)
      json_object_update(shown, json_object_get(record, "run"));
   const char *fixer = is_application                        ? "App"
                       : profile_is_of_mesa(report->profile) ? "Mesa"
                                                             : "Compiler";
   put_text(shown, "fixer", fixer);

   struct table_row *row = table_add_row(table, NULL, shown);
   row->label = FORMAT(table, "%u  %-4s  %s", table->rows.count, fixer, verdict->rule.name);
   row->style = severity_styles[verdict->rule.severity];
   row->details = *APPEND(document, document->evidence, document->evidence_count) = evidence;
   evidence->heading = FORMAT(table, "%u  %s (%s)", table->rows.count, verdict->rule.name,
                              severity_name(verdict->rule.severity));

   notes_add(table, &row->notes, STYLE_PLAIN, verdict->rule.advice);
   notes_add(table, &row->notes, STYLE_PLAIN, copiers_sentence(document, verdict));
   notes_add(table, &row->notes, STYLE_PLAIN, moment_sentence(table, report, verdict));
   if (verdict->reason)
      notes_add(table, &row->notes, STYLE_PLAIN, words_sentence(table, verdict->reason));
   const json_t *largest = json_array_get(json_object_get(record, "by_name"), 0);
   if (json_array_size(json_object_get(largest, "path")) > 1)
      notes_add(table, &row->notes, STYLE_FAINT, evidence->rows.items[0]->label);
}

void
view_findings(struct document *document)
{
   static const struct column columns[] = {
      {.type = COLUMN_TEXT, "rule"},
      {.type = COLUMN_NAME, "summary", ""},
      {.type = COLUMN_BYTES, "bytes", "heap"},
      {.type = COLUMN_BYTES, "resident_bytes", "resident"},
      {.type = COLUMN_TEXT, "severity", "severity", .min_width = PAGE_WIDTH},
      {.type = COLUMN_TEXT, "fixer", "fix", .min_width = PAGE_WIDTH},
      {0},
   };
   const struct report *report = document->report;
   json_t *records = put_array(document->json, "findings");
   struct table *table = document_table(document, "What to change", "What to change", columns);
   const char *clean = NULL;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      json_t *record = append_object(records);
      put_verdict(record, report, verdict);
      if (verdict->status == FINDING_FOUND)
         add_advice(document, table, record, verdict);

      const char *remark = verdict->suppressed_bytes                   ? " (after suppressions)"
                           : verdict->live.status == FINDING_UNCHECKED ? " (over the run)"
                           : verdict->snapshot != report->census       ? " (at exit)"
                                                                       : "";
      if (verdict->status == FINDING_CLEAN)
         clean =
            words_join(document, clean, ", ", FORMAT(document, "%s%s", verdict->rule.name, remark));
   }
   if (clean)
      document_add(document, BLOCK_REMARK, STYLE_GREEN, FORMAT(document, "Clean: %s", clean));
}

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
