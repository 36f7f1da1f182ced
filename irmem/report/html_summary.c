/* The top of the page, and what it could not tell. */
#include <inttypes.h>
#include <string.h>

#include "model/memory.h"
#include "model/text.h"
#include "report/html_data.h"
#include "report/sentences.h"
#include "report/words.h"

#define MAX_NOTES 100

static void
add_figure(json_t *figures, const char *label, const char *value, const char *remark)
{
   json_array_append_new(figures, json_pack("[sso]", label, value, html_text(remark)));
}

static void
add_change(const void *context, json_t *figures, const struct report *report, const char *label,
           uint64_t before, uint64_t after)
{
   add_figure(figures, label,
              words_change(context, before, after,
                           report->snapshot->counts_blocks ? words_number : words_size),
              FORMAT(context, "%s, from %s to %s", words_growth(context, before, after),
                     amount_text(context, report, before), amount_text(context, report, after)));
}

static json_t *
pack_changes(const void *context, const struct report *report)
{
   const struct report *base = report->base;
   json_t *figures = json_array();
   add_change(context, figures, report, report->snapshot->counts_blocks ? "Blocks" : "Heap",
              base->snapshot->heap_bytes, report->snapshot->heap_bytes);
   if (report->focus)
      add_change(context, figures, report, "In focus", base->bytes, report->bytes);
   if (!report->profile->is_metrics)
      add_change(context, figures, report, "Peak", base->profile->peak_heap_bytes,
                 report->profile->peak_heap_bytes);
   if (report->snapshot->has_resident && base->snapshot->has_resident)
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
      add_figure(figures, snapshot->counts_blocks ? "Blocks" : "Heap",
                 amount_text(context, report, heap),
                 snapshot->extra_bytes ? FORMAT(context, "and %s of malloc's overhead",
                                                words_size(context, snapshot->extra_bytes))
                                       : "");
   if (report->focus)
      add_figure(figures, "In focus", amount_text(context, report, report->bytes),
                 FORMAT(context, "%s of the heap", words_share(context, report->bytes, heap)));
   if (profile->peak_heap_bytes)
      add_figure(figures, "Peak", words_size(context, profile->peak_heap_bytes),
                 FORMAT(context, "this snapshot is %s of it",
                        words_share(context, heap, profile->peak_heap_bytes)));
   if (snapshot->has_resident)
      add_figure(
         figures, "Resident", words_size(context, snapshot->resident_bytes),
         FORMAT(context, "%s of the heap", words_share(context, snapshot->resident_bytes, heap)));
   if (snapshot->ralloc_bytes && !report->focus)
      add_figure(figures, "Named",
                 FORMAT(context, "%.1f%%", snapshot_named_percent(snapshot, true)),
                 FORMAT(context, "of ralloc's bytes; %.1f%% without overhead",
                        snapshot_named_percent(snapshot, false)));
   uint64_t hidden_bytes = snapshot_bytes_with(profile, snapshot, FRAME_BELOW_THRESHOLD);
   if (hidden_bytes)
      add_figure(figures, "Below Massif's threshold", amount_text(context, report, hidden_bytes),
                 FORMAT(context, "%s has only part of its stack",
                        words_share(context, hidden_bytes, heap)));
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

static json_t *
pack_lines(const void *context, const struct report *report)
{
   json_t *lines = json_array();
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      const char *before = report->base ? variables_line(context, report->base, ir) : NULL;
      const char *line = variables_line(context, report, ir);
      if (before)
         json_array_append_new(lines, json_sprintf("Before: %s", before));
      if (line)
         json_array_append_new(lines, json_sprintf("%s%s", report->base ? "After:  " : "", line));
   }
   if (!report->base)
      json_array_append_new(lines, html_text(library_line(context, report)));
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
      if (report->profile->bypassed)
         json_array_append_new(warnings,
                               html_text(words_sentence(context, report->profile->bypassed)));
   }
   return warnings;
}

static json_t *
pack_not_checked(const void *context, const struct report *report)
{
   json_t *list = json_array();
   const char **lines = unchecked_lines(context, report);
   for (size_t i = 0; lines[i] && i <= MAX_NOTES; i++)
      json_array_append_new(list,
                            html_text(i < MAX_NOTES ? lines[i] : "More are in the text report."));
   return list;
}

json_t *
html_summary(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   json_t *page = json_object();
   json_object_set_new(page, "is_diff", json_boolean(report->base));
   json_object_set_new(page, "counts_blocks", json_boolean(report->snapshot->counts_blocks));
   json_object_set_new(page, "clean", html_text(clean_rules_text(context, report)));
   json_object_set_new(page, "title",
                       html_text(profile->command ? profile->command : profile->path));
   json_object_set_new(page, "subtitle", html_text(subtitle(context, report)));
   json_object_set_new(page, "compiler", html_text(profile->compiler));
   json_object_set_new(page, "compiler_commit", html_text(profile->compiler_commit));
   json_object_set_new(page, "bytes", html_number(report->bytes));
   json_object_set_new(page, "warnings", pack_warnings(context, report));
   json_object_set_new(page, "figures",
                       (report->base ? pack_changes : pack_figures)(context, report));
   json_object_set_new(page, "lines", pack_lines(context, report));
   json_object_set_new(page, "not_checked", pack_not_checked(context, report));
   return page;
}
