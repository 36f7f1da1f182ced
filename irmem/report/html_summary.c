/* The top of the page, and what it could not tell. */
#include <inttypes.h>
#include <string.h>

#include "model/memory.h"
#include "model/text.h"
#include "report/html_data.h"
#include "report/verdict.h"
#include "report/words.h"

#define MAX_NOTES 100

static void
add_figure(json_t *figures, const char *label, const char *value, const char *remark)
{
   json_array_append_new(figures, json_pack("[sso]", label, value, html_text(remark)));
}

static const char *
amount(const void *context, const struct report *report, uint64_t bytes)
{
   return report->snapshot->counts_blocks ? words_count(context, bytes, "block")
                                          : words_size(context, bytes);
}

static void
add_change(const void *context, json_t *figures, const struct report *report, const char *label,
           uint64_t before, uint64_t after)
{
   add_figure(figures, label,
              words_change(context, before, after,
                           report->snapshot->counts_blocks ? words_number : words_size),
              FORMAT(context, "%s, from %s to %s", words_growth(context, before, after),
                     amount(context, report, before), amount(context, report, after)));
}

static json_t *
pack_changes(const void *context, const struct report *report)
{
   const struct report *base = report->base;
   json_t *figures = json_array();
   add_change(context, figures, report, "Heap", base->snapshot->heap_bytes,
              report->snapshot->heap_bytes);
   if (report->focus)
      add_change(context, figures, report, "In focus", base->bytes, report->bytes);
   if (!report->profile->is_metrics)
      add_change(context, figures, report, "Peak", base->profile->peak_heap_bytes,
                 report->profile->peak_heap_bytes);
   if (report->snapshot->resident_bytes && base->snapshot->resident_bytes)
      add_change(context, figures, report, "Resident", base->snapshot->resident_bytes,
                 report->snapshot->resident_bytes);
   return figures;
}

static json_t *
pack_figures(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   uint64_t heap = snapshot->heap_bytes;
   json_t *figures = json_array();

   if (profile->snapshot_count)
      add_figure(figures, "Heap", amount(context, report, heap),
                 snapshot->extra_bytes ? FORMAT(context, "and %s of malloc's overhead",
                                                words_size(context, snapshot->extra_bytes))
                                       : "");
   if (report->focus)
      add_figure(figures, "In focus", amount(context, report, report->bytes),
                 FORMAT(context, "%s of the heap", words_share(context, report->bytes, heap)));
   if (profile->peak_heap_bytes)
      add_figure(figures, "Peak", words_size(context, profile->peak_heap_bytes),
                 FORMAT(context, "this snapshot is %s of it",
                        words_share(context, heap, profile->peak_heap_bytes)));
   if (snapshot->resident_bytes)
      add_figure(
         figures, "Resident", words_size(context, snapshot->resident_bytes),
         FORMAT(context, "%s of the heap", words_share(context, snapshot->resident_bytes, heap)));
   if (snapshot->hidden_bytes)
      add_figure(figures, "Below Massif's threshold",
                 amount(context, report, snapshot->hidden_bytes),
                 FORMAT(context, "%s has only part of its stack",
                        words_share(context, snapshot->hidden_bytes, heap)));
   if (profile->allocations)
      add_figure(figures, "Allocations", words_number(context, profile->allocations),
                 FORMAT(context, "%s over the run", words_size(context, profile->allocated_bytes)));
   if (snapshot->shaders)
      add_figure(figures, "Shaders", words_number(context, snapshot->shaders),
                 snapshot->programs ? words_count(context, snapshot->programs, "program") : "");
   return figures;
}

static const char *
subtitle(const void *context, const struct report *report)
{
   static const char dot[] = " \xc2\xb7 ";
   const struct profile *profile = report->profile;
   const struct snapshot *snapshot = report->snapshot;
   const char *kind = snapshot->label ? snapshot->label : snapshot->reason;

   const char *text = profile->path;
   if (report->base)
      text = FORMAT(context, "%s against %s", text, report->base->profile->path);
   if (profile->compiler)
      text = FORMAT(context, "%s%s%s", profile->compiler, dot, text);
   text = FORMAT(context, "%s%sscope %s", text, dot, profile->scope);
   if (profile->snapshot_count)
      text = FORMAT(context, "%s%ssnapshot %" PRIu64, text, dot, snapshot->index);
   if (kind)
      text = FORMAT(context, "%s (%s)", text, kind);
   if (report->focus)
      text =
         FORMAT(context, "%s%sfocus %s", text, dot,
                text_clean(context, report->options->focus, strlen(report->options->focus), ""));
   return text;
}

static void
add_variable_line(const void *context, json_t *lines, const struct report *report,
                  const char *start, const char *type)
{
   struct type_sum sum;
   if (report_variables(report, type, &sum))
      json_array_append_new(
         lines,
         html_text(FORMAT(context,
                          "%s MEM: variable usage / name / total: %" PRIu64 " %" PRIu64 " %" PRIu64,
                          start, sum.bytes, sum.name_bytes, sum.total_bytes)));
}

static json_t *
pack_lines(const void *context, const struct report *report)
{
   json_t *lines = json_array();
   if (report->base)
      add_variable_line(context, lines, report->base, "Before: IR", "ir_variable");
   add_variable_line(context, lines, report, report->base ? "After:  IR" : "IR", "ir_variable");
   if (!report->base)
      add_variable_line(context, lines, report, "NIR", "nir_variable");
   return lines;
}

static json_t *
pack_warnings(const void *context, const struct report *report)
{
   json_t *warnings = json_array();
   for (; report; report = report->base) {
      if (report->profile->incomplete)
         json_array_append_new(warnings,
                               html_text(FORMAT(context, "%s is partial: %s", report->profile->path,
                                                report->profile->incomplete)));
   }
   return warnings;
}

/* Rules that follow one another with the same reason share a sentence. */
static json_t *
pack_not_checked(const void *context, const struct report *report)
{
   json_t *list = json_array();
   const char *rules = NULL;
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      if (verdict->status != FINDING_UNCHECKED)
         continue;
      rules = rules ? FORMAT(context, "%s, %s", rules, verdict->rule.name) : verdict->rule.name;
      if (i + 1 < report->verdict_count && verdict[1].status == FINDING_UNCHECKED &&
          !strcmp(verdict[1].reason, verdict->reason))
         continue;
      json_array_append_new(list, html_text(FORMAT(context, "%s: %s.", rules, verdict->reason)));
      rules = NULL;
   }

   const char **notes = report_notes(context, report);
   for (size_t i = 0; notes[i] && i < MAX_NOTES; i++)
      json_array_append_new(list, html_text(notes[i]));
   return list;
}

json_t *
html_summary(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   json_t *clean = json_array();
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      const struct verdict *verdict = &report->verdicts[i];
      if (verdict->status == FINDING_CLEAN)
         json_array_append_new(
            clean, html_text(FORMAT(context, "%s%s", verdict->rule.name,
                                    verdict->suppressed_count ? " (after suppressions)" : "")));
   }

   json_t *page = json_pack("{sb sb so}", "is_diff", report->base != NULL, "counts_blocks",
                            report->snapshot->counts_blocks, "clean", clean);
   json_object_set_new(page, "title",
                       html_text(profile->command ? profile->command : profile->path));
   json_object_set_new(page, "subtitle", html_text(subtitle(context, report)));
   json_object_set_new(page, "compiler", html_text(profile->compiler));
   json_object_set_new(page, "bytes", html_number(report->bytes));
   json_object_set_new(page, "warnings", pack_warnings(context, report));
   json_object_set_new(page, "figures",
                       (report->base ? pack_changes : pack_figures)(context, report));
   json_object_set_new(page, "lines", pack_lines(context, report));
   json_object_set_new(page, "not_checked", pack_not_checked(context, report));
   return page;
}
