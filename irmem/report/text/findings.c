/* What to change, the evidence for it, and what was not checked. */
#include <string.h>

#include "model/memory.h"
#include "report/breakdown.h"
#include "report/names.h"
#include "report/suppress.h"
#include "report/text/sections.h"
#include "report/words.h"

#define TOP_NAMES 5
#define TOP_SITES 4

/* What the figures to the left of a site take at most. */
#define FIGURES_WIDTH 31

static const char *
fixer_name(const struct report *report, const struct verdict *verdict)
{
   if (verdict->rule.fixer == FIXER_APPLICATION)
      return "App";
   return profile_is_of_mesa(report->profile) ? "Mesa" : "Compiler";
}

static const char *
path_text(const void *context, const struct finding_group *group)
{
   const char *text = group->path[0];
   for (uint32_t i = 1; i < group->path_length; i++)
      text = FORMAT(context, "%s <- %s", text, group->path[i]);
   return text;
}

/* Says so wherever the figures are not simply those of the snapshot shown. */
static const char *
origin_text(struct page *page, const struct report *report, const struct verdict *verdict)
{
   const struct finding *run = &verdict->run;
   if (verdict_lead(verdict) == run)
      return verdict->live.status == FINDING_CLEAN
                ? "None is live in this snapshot: the figures are for all shaders of the run."
                : "This snapshot could not tell: the figures are for all shaders of the run.";

   const char *at_exit = verdict->snapshot != report->snapshot ? "Judged at exit." : NULL;
   if (run->count <= verdict->live.count)
      return at_exit;
   return FORMAT(page, "%s%sOver the whole run: %s, %s.", at_exit ? at_exit : "",
                 at_exit ? " " : "", verdict_summary(page, verdict, run),
                 words_size(page, run->bytes));
}

static void
add_advice(struct page *page, struct table *table, const struct report *report,
           const struct verdict *verdict, unsigned number)
{
   static const enum style severity_styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN};
   const struct finding *finding = verdict_lead(verdict);
   table_row(table,
             FORMAT(page, "%u  %-4s  %s", number, fixer_name(report, verdict), verdict->rule.name),
             verdict_summary(page, verdict, finding), words_size(page, finding->bytes),
             words_size(page, finding->resident_bytes));
   table_style(table, 0, severity_styles[verdict->rule.severity]);

   const char *notes[] = {verdict->rule.advice, origin_text(page, report, verdict),
                          verdict->reason};
   for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
      if (notes[i])
         table_note(table, STYLE_PLAIN, words_sentence(page, notes[i]));
   }

   struct breakdown names = breakdown_by_name(page, report->profile, finding);
   if (names.count && names.parts[0].example->path_length > 1)
      table_note(table, STYLE_FAINT, path_text(page, names.parts[0].example));
}

void
write_advice(struct page *page, const struct report *report)
{
   bool is_irmem = report->profile->format == PROFILE_IRMEM;
   struct table *table =
      table_create(page, "lnrr", "What to change", "", "heap", is_irmem ? "resident" : NULL);
   const char *clean = NULL;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      const char *name = verdict->rule.name;
      if (verdict->status == FINDING_FOUND)
         add_advice(page, table, report, verdict, i + 1);
      if (verdict->status != FINDING_CLEAN)
         continue;
      if (verdict->suppressed_bytes)
         name = FORMAT(page, "%s (after suppressions)", name);
      else if (verdict->live.status == FINDING_UNCHECKED)
         name = FORMAT(page, "%s (over the run)", name);
      else if (verdict->snapshot != report->snapshot)
         name = FORMAT(page, "%s (at exit)", name);
      clean = clean ? FORMAT(page, "%s, %s", clean, name) : name;
   }
   table_write(table);

   if (clean) {
      page_gap(page);
      page_say(page, STYLE_GREEN, "Clean: %s", clean);
   }
}

static void
add_part(struct page *page, struct table *table, const struct part *part, const char *label)
{
   table_row(table, words_number(page, part->count), words_size(page, part->bytes),
             words_size(page, part->resident_bytes), label);
}

static void
add_rest(struct page *page, struct table *table, const struct breakdown *breakdown, uint32_t shown)
{
   struct part rest = {0};
   for (uint32_t i = shown; i < breakdown->count; i++) {
      rest.count += breakdown->parts[i].count;
      rest.bytes += breakdown->parts[i].bytes;
      rest.resident_bytes += breakdown->parts[i].resident_bytes;
   }
   if (breakdown->count > shown)
      add_part(page, table, &rest,
               FORMAT(page, "%s more", words_number(page, breakdown->count - shown)));
}

static const char *
step_text(struct page *page, const struct profile *profile, const struct step *step, unsigned width)
{
   const char *location =
      step->place && *step->place->file ? step_location(page, profile, step) : NULL;
   return site_fit(page, name_shorten(page, step_label(page, profile, step)), location, width);
}

static void
add_sites(struct page *page, struct table *table, const struct profile *profile,
          const struct finding *finding)
{
   unsigned width = page->width - FIGURES_WIDTH;
   struct breakdown sites = breakdown_by_site(page, profile, finding);
   struct trace *trace = trace_create(page);

   for (uint32_t i = 0; i < MIN(sites.count, TOP_SITES); i++) {
      const struct part *part = &sites.parts[i];
      breakdown_read_stack(trace, profile, finding, part->example);
      add_part(page, table, part,
               trace->count ? step_text(page, profile, &trace->steps[trace->first], width)
                            : part->label);
      for (uint32_t j = trace->first + 1;
           j < MIN(trace->count, trace->first + BREAKDOWN_SITE_DEPTH); j++) {
         table_row(table, NULL, NULL, NULL,
                   FORMAT(page, "  %s", step_text(page, profile, &trace->steps[j], width - 2)));
         table_style(table, 3, STYLE_FAINT);
      }
   }
   add_rest(page, table, &sites, TOP_SITES);
}

static void
write_details(struct page *page, const struct report *report, const struct verdict *verdict,
              unsigned number)
{
   const struct finding *finding = verdict_lead(verdict);
   if (!finding->group_count)
      return;
   const char *title = FORMAT(page, "%u  %s (%s)", number, verdict->rule.name,
                              severity_name(verdict->rule.severity));
   struct table *table = table_create(page, "rrrn", finding->inferred ? NULL : "count", "heap",
                                      finding->inferred ? NULL : "resident", title);

   struct breakdown names = breakdown_by_name(page, report->profile, finding);
   for (uint32_t i = 0; i < MIN(names.count, TOP_NAMES); i++) {
      const struct part *part = &names.parts[i];
      bool has_path = part->example->path_length && !strcmp(part->example->path[0], part->label);
      add_part(page, table, part, has_path ? path_text(page, part->example) : part->label);
   }
   add_rest(page, table, &names, TOP_NAMES);

   table_row(table, NULL, NULL, NULL,
             strcmp(finding->rule, "duplicate-ir") != 0 ? "allocated by" : "copied by");
   table_style(table, 3, STYLE_BOLD);
   add_sites(page, table, report->profile, finding);
   table_write(table);
}

void
write_finding_details(struct page *page, const struct report *report)
{
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      if (report->verdicts[i].status == FINDING_FOUND)
         write_details(page, report, &report->verdicts[i], i + 1);
   }
}

void
write_suppressions(struct page *page, const struct report *report)
{
   const struct suppressions *list = report->options->suppressions;
   struct table *table = table_create(page, "nrr", "Suppression", "matched", "heap");
   for (uint32_t i = 0; list && i < list->count; i++) {
      const char *text = FORMAT(page, "%u ", i + 1);
      for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++) {
         if (list->entries[i].patterns[field])
            text = FORMAT(page, "%s %s=%s", text, suppression_keys[field],
                          list->entries[i].patterns[field]);
      }
      table_row(table, text, words_number(page, report->suppressed[i].count),
                words_size(page, report->suppressed[i].bytes));
   }
   table_write(table);
}

/* The rules that share verdict `first`'s reason; NULL if an earlier verdict has listed them. */
static const char *
rules_with_reason(struct page *page, const struct report *report, uint32_t first)
{
   const char *rules = NULL;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      if (verdict->status != FINDING_UNCHECKED ||
          strcmp(verdict->reason, report->verdicts[first].reason) != 0)
         continue;
      if (i < first)
         return NULL;
      rules = rules ? FORMAT(page, "%s, %s", rules, verdict->rule.name) : verdict->rule.name;
   }
   return rules;
}

void
write_unchecked(struct page *page, const struct report *report)
{
   const char **lines = NULL;
   uint32_t count = 0;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      const char *rules =
         verdict->status == FINDING_UNCHECKED ? rules_with_reason(page, report, i) : NULL;
      if (rules)
         *APPEND(page, lines, count) = FORMAT(page, "%s: %s", rules, verdict->reason);
   }
   for (const char **note = report_notes(page, report); *note; note++)
      *APPEND(page, lines, count) = *note;
   if (!count)
      return;

   page_gap(page);
   page_say(page, STYLE_BOLD, "Not checked");
   for (uint32_t i = 0; i < count; i++)
      page_wrap(page, STYLE_PLAIN, 0, 2, FORMAT(page, "- %s", lines[i]));
}
