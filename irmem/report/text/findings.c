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

/* What each figure to the left of a site takes at most. */
#define FIGURE_WIDTH 10

static void
add_advice(struct page *page, struct table *table, const struct report *report,
           const struct verdict *verdict, unsigned number)
{
   static const enum style severity_styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN};
   const struct finding *finding = verdict_lead(verdict);
   table_row(table,
             FORMAT(page, "%u  %-4s  %s", number, fixer_text(report, verdict), verdict->rule.name),
             verdict_summary(page, verdict, finding), words_size(page, finding->bytes),
             words_size(page, finding->resident_bytes));
   table_style(table, 0, severity_styles[verdict->rule.severity]);

   for (const char **sentence = advice_sentences(page, report, verdict); *sentence; sentence++)
      table_note(table, STYLE_PLAIN, *sentence);

   struct breakdown names = breakdown_by_name(page, report->profile, finding);
   if (names.count && names.parts[0].example->path_length > 1)
      table_note(table, STYLE_FAINT, path_text(page, names.parts[0].example));
}

void
write_advice(struct page *page, const struct report *report)
{
   struct table *table = table_create(page, "lnrr", "What to change", "", "heap",
                                      report->snapshot->has_resident ? "resident" : NULL);
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      if (report->verdicts[i].status == FINDING_FOUND)
         add_advice(page, table, report, &report->verdicts[i], i + 1);
   }
   table_write(table);

   const char *clean = clean_rules_text(page, report);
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
   unsigned width = page->width - FIGURE_WIDTH * (finding->inferred ? 1 : 3) - 1;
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

static const char *
sites_heading(const struct verdict *verdict)
{
   if (verdict->rule.counts_copies)
      return "copied by";
   if (verdict->rule.finds_carved && verdict->snapshot->shared_stacks)
      return "they, or their slabs or buffers, were allocated by";
   return "allocated by";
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
                                      report->snapshot->has_resident ? "resident" : NULL, title);

   struct breakdown names = breakdown_by_name(page, report->profile, finding);
   for (uint32_t i = 0; i < MIN(names.count, TOP_NAMES); i++) {
      const struct part *part = &names.parts[i];
      bool has_path = part->example->path_length > 1;
      add_part(page, table, part, has_path ? path_text(page, part->example) : part->label);
   }
   add_rest(page, table, &names, TOP_NAMES);

   table_row(table, NULL, NULL, NULL, sites_heading(verdict));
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

void
write_unchecked(struct page *page, const struct report *report)
{
   const char **line = unchecked_lines(page, report);
   if (!*line)
      return;
   page_gap(page);
   page_say(page, STYLE_BOLD, "Not checked");
   for (; *line; line++)
      page_wrap(page, STYLE_PLAIN, 0, 2, FORMAT(page, "- %s", *line));
}
