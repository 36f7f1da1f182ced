/* What to change. */
#include <string.h>

#include "reader/model/compiles.h"
#include "reader/model/text.h"
#include "reader/model/words.h"
#include "reader/verdict/advice.h"
#include "reader/verdict/held.h"
#include "reader/views/views.h"

#define TINY_BYTES 10000

static const struct {
   const char *key, *heading, *column;
} gains[GAIN_COUNT] = {
   [GAIN_LASTING_HEAP] = {"heap", "What to change for less heap", "heap"},
   [GAIN_PEAK] = {"peak", "What to change for a lower peak", "peak"},
   [GAIN_EACH_SHADER] = {"each-shader", "What to change in each shader", "run's sum"},
   [GAIN_TIME] = {"time", "What to change for speed", "allocated"},
   [GAIN_RESIDENT] = {"resident", "What to change for less resident memory", "free"},
};

static bool
is_abandoned(const struct verdict *verdict)
{
   return !strcmp(verdict->rule.name, rule_traits(RULE_ABANDONED)->name);
}

/* "12 of 500 compiles" */
static const char *
looks_phrase(const void *context, const struct profile *profile)
{
   return FORMAT(context, "%s of %s", words_number(context, compiles_looked_at(profile)),
                 words_count(context, profile->compile_count, "compile"));
}

static void
put_figures(json_t *object, const struct report *report, const struct verdict *verdict,
            const struct finding *finding)
{
   if (!finding->inferred)
      put_number(object, "count", finding->count);
   uint64_t bytes = finding == verdict_shown(verdict) ? verdict_saving(verdict) : finding->bytes;
   put_number(object, "bytes", bytes);
   if (verdict_has_resident(report, verdict))
      put_number(object, "resident_bytes", MIN(finding->resident_bytes, bytes));
   if (finding->cycle && finding->cycles) {
      put_text(object, "cycle", finding->cycle);
      put_number(object, "cycles", finding->cycles);
      put_number(object, "bytes_per_cycle", finding->bytes / finding->cycles);
   }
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
   if (verdict->rule.scope == SCOPE_COMPILE && report->profile->unit_count > 1) {
      json_t *coverage = put_object(record, "coverage");
      put_number(coverage, "judged", report->profile->judged_units);
      if (!report->profile->units_uncounted)
         put_number(coverage, "shaders", report->profile->unit_count - 1);
      put_flag(coverage, "partial", verdict->run.partial);
   }
   if (is_abandoned(verdict) && report->profile->compile_count) {
      json_t *coverage = put_object(record, "coverage");
      put_number(coverage, "looked_at", compiles_looked_at(report->profile));
      put_number(coverage, "compiles", report->profile->compile_count);
   }
   if (verdict->status == FINDING_UNCHECKED)
      return;

   bool live = verdict->live.status != FINDING_UNCHECKED && verdict->gain != GAIN_PEAK;
   put_figures(record, report, verdict, live ? &verdict->live : &verdict->run);
   put_text(record, "source",
            !live                                 ? "run"
            : verdict->snapshot == report->census ? "snapshot"
                                                  : "exit");
   if (verdict->run.status != FINDING_UNCHECKED)
      put_figures(put_object(record, "run"), report, verdict, &verdict->run);
   if (verdict->suppressed_bytes) {
      json_t *suppressed = put_object(record, "suppressed");
      put_number(suppressed, "count", verdict->suppressed_count);
      put_number(suppressed, "bytes", verdict->suppressed_bytes);
   }
}

/* "100 programs, 3 shaders" */
static const char *
count_by_type(const void *context, const struct profile *profile, const struct finding *finding)
{
   uint64_t *counts = NEW_ARRAY(context, uint64_t, profile->type_count);
   for (uint32_t i = 0; i < finding->group_count; i++)
      counts[finding->groups[i].type] += finding->groups[i].count;
   const char *list = NULL;
   for (uint32_t type = 0; type < profile->type_count; type++) {
      if (counts[type])
         list = words_join(context, list, ", ",
                           words_count(context, counts[type], profile->types[type].name));
   }
   return list ? list : words_count(context, 0, "object");
}

/* "44,558 builtins in 2,904 shaders" */
static const char *
summarise(const void *context, const struct profile *profile, const struct verdict *verdict,
          const struct finding *finding)
{
   if (finding->inferred)
      return "inferred; a lower bound";

   if (finding->cycle && finding->cycles)
      return FORMAT(context, "%s for each of %s",
                    words_size(context, finding->bytes / finding->cycles),
                    words_count(context, finding->cycles, finding->cycle));

   if (verdict->rule.blame == BLAME_API_CALL && finding->group_count)
      return count_by_type(context, profile, finding);

   const char *count = words_count(context, finding->count, verdict->rule.noun);
   if (finding->used_bytes)
      return FORMAT(
         context, "%s %s %s full", count, finding->count == 1 ? "is" : "are",
         words_share(context, finding->used_bytes, finding->used_bytes + finding->bytes));
   if (finding->units && strcmp(verdict->rule.noun, "shader") != 0)
      return FORMAT(context, "%s in %s", count, words_count(context, finding->units, "shader"));
   return count;
}

/* The rule is judged in a census and at the peaks of compiles, and the table has only the larger.
 * Its advice is of no use without the code, so even the shortest report has this note. */
static const char *
abandoned_sentences(struct document *document, const struct verdict *verdict)
{
   const bool is_of_peak = verdict->gain == GAIN_PEAK;
   const struct finding *run = &verdict->run, *live = &verdict->live;
   const char *text = NULL;
   if (run->group_count && (is_of_peak || run->bytes >= TINY_BYTES))
      text = FORMAT(document, "At the peaks of compiles (%s looked at): %s.",
                    looks_phrase(document, document->report->profile),
                    list_origins(document, verdict, run, is_of_peak ? 4 : 2));
   if (live->group_count && (!is_of_peak || live->bytes >= TINY_BYTES))
      text = words_join(document, text, " ",
                        FORMAT(document, "In the census: %s.",
                               list_origins(document, verdict, live, is_of_peak ? 1 : 2)));
   return text;
}

/* Which moment the figures are from, or NULL if that is simply the snapshot shown. */
static const char *
moment_sentence(const void *context, const struct report *report, const struct verdict *verdict)
{
   const struct finding *run = &verdict->run;
   if (verdict_shown(verdict) == run)
      return NULL; /* the heading of its table says so */

   bool at_exit = verdict->snapshot != report->census;
   if (run->count <= verdict->live.count)
      return at_exit && verdict->rule.scope != SCOPE_EXIT ? "Judged at exit." : NULL;
   return FORMAT(context, "%sOver the whole run: %s, %s.", at_exit ? "Judged at exit. " : "",
                 summarise(context, report->profile, verdict, run),
                 words_size(context, run->bytes));
}

static const char *
fixer_name(const struct report *report, const struct verdict *verdict)
{
   if (verdict->party == PARTY_COMPILER)
      return report->blame->is_mesa ? "Mesa" : "Compiler";
   return verdict->party == PARTY_LIBRARY ? verdict->library : "App";
}

static void
put_advice(struct document *document, json_t *record, const struct verdict *verdict)
{
   static const char *const parties[] = {[PARTY_APPLICATION] = "application",
                                         [PARTY_COMPILER] = "compiler",
                                         [PARTY_LIBRARY] = "library"};
   put_text(record, "fix", parties[verdict->party]);
   put_text(record, "library", verdict->library);
   put_text(record, "saves", gains[verdict->gain].key);
   put_text(record, "summary",
            summarise(document, document->report->profile, verdict, verdict_shown(verdict)));
   put_text(record, "advice", advice_for(document, document->report, verdict));
   const struct process_moment *loosest = &document->report->profile->process.loosest;
   if (verdict->gain == GAIN_RESIDENT && loosest->knows_trim) {
      put_number(record, "trimmable_bytes", loosest->trimmable_bytes);
      put_number(record, "arena_top_bytes", loosest->arena_top_bytes);
   }
   const struct finding_group *largest = held_largest(verdict_shown(verdict));
   if (largest && largest->holder) {
      put_text(record, "holder", document->report->profile->holders[largest->holder].name);
      if (verdict->rule.blame != BLAME_API_CALL)
         put_text(record, "held_by", held_path(document, document->report, largest));
   }
   if (verdict->overlap_bytes) {
      json_t *overlap = put_object(record, "overlap");
      put_text(overlap, "rule", verdict->overlap_rule);
      put_number(overlap, "bytes", verdict->overlap_bytes);
   }
}

static void
add_notes(struct document *document, struct table_row *row, const json_t *record,
          const struct verdict *verdict)
{
   const char *sentences[] = {
      copiers_sentence(document, verdict),
      is_abandoned(verdict) ? NULL : moment_sentence(document, document->report, verdict),
      verdict->overlap_bytes
         ? FORMAT(document, "Up to %s more is counted under %s, and goes when that is fixed.",
                  words_size(document, verdict->overlap_bytes), verdict->overlap_rule)
         : NULL,
      verdict->reason ? words_sentence(document, verdict->reason) : NULL,
   };
   const char *text = json_string_value(json_object_get(record, "advice"));
   for (size_t i = 0; i < ARRAY_SIZE(sentences); i++)
      text = sentences[i] ? words_join(document, text, " ", sentences[i]) : text;
   if (is_abandoned(verdict))
      notes_add(document, &row->notes, STYLE_PLAIN, abandoned_sentences(document, verdict));
   row->kept_notes = row->notes.count;
   notes_add(document, &row->notes, STYLE_PLAIN, text);

   const json_t *largest = json_array_get(json_object_get(record, "by_name"), 0);
   bool has_origins = !verdict_shown(verdict)->inferred;
   if (json_array_size(json_object_get(largest, "path")) > 1 &&
       !(has_origins && verdict_has_prose_paths(verdict)))
      notes_add(document, &row->notes, STYLE_FAINT, row->details->rows.items[0]->label);
   if (has_origins)
      add_origin_notes(document, &row->notes, verdict);
   const char *held_by = json_string_value(json_object_get(record, "held_by"));
   if (held_by)
      notes_add(document, &row->notes, STYLE_FAINT, FORMAT(document, "held by %s", held_by));
}

static void
add_row(struct document *document, struct table *table, json_t *record,
        const struct verdict *verdict, unsigned fixer_width)
{
   static const enum style severity_styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN};
   struct table *evidence = put_evidence(document, record, verdict);
   json_t *shown = memory_own_json(table, json_copy(record));
   if (verdict_shown(verdict) == &verdict->run)
      json_object_update(shown, json_object_get(record, "run"));
   const char *fixer = fixer_name(document->report, verdict);
   put_text(shown, "fixer", fixer);

   struct table_row *row = table_add_row(table, NULL, shown);
   row->details = *APPEND(document, document->evidence, document->evidence_count) = evidence;
   row->label = FORMAT(table, "%u  %-*s  %s", document->evidence_count, (int)fixer_width, fixer,
                       verdict->rule.name);
   row->style = severity_styles[verdict->rule.severity];
   evidence->heading = FORMAT(table, "%u  %s (%s)", document->evidence_count, verdict->rule.name,
                              severity_name(verdict->rule.severity));
   add_notes(document, row, record, verdict);
}

/* The default report gives such findings one line between them. */
static bool
is_tiny(const struct document *document, const struct verdict *verdict)
{
   return document->is_brief && !document->report->options->with_evidence &&
          verdict->status == FINDING_FOUND && verdict->rule.severity != SEVERITY_ERROR &&
          verdict->gain != GAIN_TIME &&
          verdict_bytes(verdict) - verdict->overlap_bytes < TINY_BYTES;
}

/* The findings that gain the same kind of thing, whose bytes therefore add up. */
static void
add_table(struct document *document, json_t *records, enum gain gain)
{
   const struct column columns[] = {
      {.type = COLUMN_TEXT, "rule"},
      {.type = COLUMN_NAME, "summary", ""},
      {.type = COLUMN_BYTES, "bytes", gains[gain].column},
      {.type = COLUMN_BYTES, "resident_bytes", "resident"},
      {.type = COLUMN_TEXT, "severity", "severity", .min_width = PAGE_WIDTH},
      {.type = COLUMN_TEXT, "fixer", "fix", .min_width = PAGE_WIDTH},
      {0},
   };
   const struct report *report = document->report;
   struct table *table =
      document_table(document, gains[gain].heading, gains[gain].heading, columns);
   table->plain_numbers = false;
   unsigned fixer_width = strlen("Mesa");
   for (const struct verdict *verdict = report->verdicts;
        verdict < report->verdicts + report->verdict_count; verdict++) {
      if (verdict->status == FINDING_FOUND && verdict->gain == gain &&
          verdict->party != PARTY_LIBRARY)
         fixer_width = MAX(fixer_width, text_width(fixer_name(report, verdict)));
   }
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      if (report->verdicts[i].status == FINDING_FOUND && report->verdicts[i].gain == gain &&
          !is_tiny(document, &report->verdicts[i]))
         add_row(document, table, json_array_get(records, i), &report->verdicts[i], fixer_width);
   }
}

static const char *
clean_label(const void *context, const struct report *report, const struct verdict *verdict)
{
   if (is_abandoned(verdict) && report->profile->compile_count && !verdict->suppressed_bytes)
      return FORMAT(context, "abandoned (in %s)", looks_phrase(context, report->profile));
   const char *remark = verdict->suppressed_bytes                   ? " (after suppressions)"
                        : verdict->live.status == FINDING_UNCHECKED ? ""
                        : verdict->snapshot != report->census       ? " (at exit)"
                                                                    : "";
   return FORMAT(context, "%s%s", verdict->rule.name, remark);
}

void
view_findings(struct document *document)
{
   const struct report *report = document->report;
   json_t *records = put_array(document->json, "findings");
   const char *clean = NULL, *tiny = NULL;
   bool judged_shaders = false;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      json_t *record = append_object(records);
      put_verdict(record, report, verdict);
      if (verdict->status == FINDING_FOUND)
         put_advice(document, record, verdict);
      judged_shaders |= verdict->status == FINDING_CLEAN && verdict->rule.scope == SCOPE_COMPILE &&
                        report->profile->unit_count > 1;
      if (is_tiny(document, verdict))
         tiny = words_join(document, tiny, ", ", verdict->rule.name);
      if (verdict->status == FINDING_CLEAN)
         clean = words_join(document, clean, ", ", clean_label(document, report, verdict));
   }

   /* Each table stands where its first finding does. */
   bool has_table[GAIN_COUNT] = {0};
   for (const struct verdict *verdict = report->verdicts;
        verdict < report->verdicts + report->verdict_count; verdict++) {
      if (verdict->status == FINDING_FOUND && !has_table[verdict->gain])
         add_table(document, records, verdict->gain);
      has_table[verdict->gain] = true;
   }
   if (tiny)
      document_add(document, BLOCK_REMARK, STYLE_PLAIN,
                   FORMAT(document, "Found, but under %d kB each: %s", TINY_BYTES / 1000, tiny));
   if (clean)
      document_add(document, BLOCK_REMARK, STYLE_GREEN,
                   FORMAT(document, "Clean: %s%s", clean,
                          judged_shaders ? FORMAT(document, "; %s judged",
                                                  coverage_phrase(document, report->profile))
                                         : ""));
}
