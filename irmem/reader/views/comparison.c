/* Two runs side by side: the head of a diff, and the rows for a commit message. */
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/views/views.h"

#define COMMIT_TYPES 6

bool
runs_are_whole(const struct report *report)
{
   return report_is_since(report) ||
          (!report->profile->incomplete && !report->base->profile->incomplete);
}

/* IR that irmem could not read is in no type and in no line of variables. */
static bool
missed_shaders(const struct report *report)
{
   const struct profile *profile = report->profile;
   return profile->used_api && profile->judged_units < profile->unit_count - 1;
}

/* What makes the two hard to compare. */
static void
say_caveats(struct document *document)
{
   const struct report *report = document->report;
   const struct profile *before = report->base->profile, *after = report->profile;
   for (int is_after = report_is_since(report); is_after < 2; is_after++) {
      const struct profile *profile = is_after ? after : before;
      const char *side = is_after ? "after" : "before";
      if (profile->incomplete)
         document_say(document, STYLE_RED, "The profile %s is incomplete: %s.", side,
                      profile->incomplete);
      else if (!report_is_since(report) && missed_shaders(is_after ? report : report->base))
         document_say(document, STYLE_YELLOW,
                      "In the run %s, only %s were judged, so what the others keep may be untyped.",
                      side, coverage_phrase(document, profile));
      if (profile->not_understood)
         document_say(document, STYLE_RED, "The compiler %s is not understood: %s.", side,
                      profile->not_understood);
      if (profile->bypassed)
         document_say(document, STYLE_YELLOW, "In the run %s: %s", side,
                      words_sentence(document, profile->bypassed));
   }
   if (before->process.pointer_bits && after->process.pointer_bits &&
       before->process.pointer_bits != after->process.pointer_bits)
      document_say(document, STYLE_YELLOW, "The program has %u bits before, and %u after.",
                   before->process.pointer_bits, after->process.pointer_bits);
   if (before->format != after->format)
      document_say(document, STYLE_YELLOW,
                   "One is a Massif file, so only sizes and functions compare.");
   else if (before->unit_count != after->unit_count)
      document_say(document, STYLE_YELLOW, "The runs differ: %s before, and %s after.",
                   words_count(document, before->unit_count - 1, "shader"),
                   words_number(document, after->unit_count - 1));
   if (report->focus)
      document_say(document, STYLE_BOLD, "%s, for types, functions and passes.",
                   focus_phrase(document, report));
   if (report->snapshot->from_ledger != report->base->snapshot->from_ledger)
      document_say(
         document, STYLE_YELLOW,
         "One side is a census and the other has learned types, so bytes may move between "
         "types. The functions compare exactly.");
   if (report_is_since(report) && report->snapshot->time < report->base->snapshot->time)
      document_say(document, STYLE_YELLOW, "The moment of --since is the later of the two.");
}

/* Whether the figures that only a census has can differ between the two sides. */
static bool
has_censuses(const struct report *report)
{
   return !report_is_since(report) ||
          (report->snapshot == report->census && report->base->snapshot == report->base->census);
}

struct run_table {
   struct table *table;
   json_t *diff;
   bool is_whole; /* the figures of the rows that are added now */
};

static struct table_row *
add_pair(const struct run_table *run, const char *key, const char *label, uint64_t before,
         uint64_t after)
{
   json_t *pair = put_pair(run->diff, key, before, after);
   if (!run->is_whole)
      mark_partial(pair);
   return add_pair_row(run->table, NULL, label, pair);
}

void
view_comparison(struct document *document)
{
   const struct report *after = document->report, *before = after->base;
   if (!before)
      return;
   document_say(document, STYLE_BOLD, "Before: %s, %s", before->profile->path,
                snapshot_label(document, before->snapshot));
   document_say(document, STYLE_BOLD, "After:  %s, %s", after->profile->path,
                snapshot_label(document, after->snapshot));
   say_caveats(document);
   put_run(put_object(put_object(document->json, "diff"), "base"), before);
}

void
view_run_changes(struct document *document)
{
   const struct report *after = document->report, *before = after->base;
   if (!before)
      return;
   json_t *diff = json_object_get(document->json, "diff");
   struct table *table = document_table(document, "Run", "Run", pair_columns);
   struct run_table run = {table, diff, runs_are_whole(after)};
   bool is_since = report_is_since(after), is_live = after->snapshot->metric == METRIC_LIVE;
   uint64_t resident[] = {before->profile->process.peak_resident_bytes,
                          after->profile->process.peak_resident_bytes};
   if (!is_since)
      add_pair(&run, "peak_heap_bytes", "peak", before->profile->peak_heap_bytes,
               after->profile->peak_heap_bytes)
         ->plain_numbers = false;
   if (!is_since && resident[0] && resident[1])
      add_pair(&run, "peak_resident_bytes", "process, resident", resident[0], resident[1])
         ->plain_numbers = false;
   add_pair(&run, is_live ? "heap_bytes" : "metric", is_live ? "heap" : after->snapshot->reason,
            before->snapshot->heap_bytes, after->snapshot->heap_bytes);
   if (after->focus)
      add_pair(&run, "focus_bytes", "in focus", before->bytes, after->bytes);
   if (before->snapshot->has_resident && after->snapshot->has_resident)
      add_pair(&run, "resident_bytes", "resident", before->snapshot->resident_bytes,
               after->snapshot->resident_bytes);
   if (before->profile->format == PROFILE_IRMEM && after->profile->format == PROFILE_IRMEM)
      add_pair(&run, "allocations", "allocations",
               is_since ? (uint64_t)before->snapshot->time : before->profile->allocations,
               is_since ? (uint64_t)after->snapshot->time : after->profile->allocations)
         ->plain_numbers = true;
   if (!has_censuses(after))
      return;
   run.is_whole &= is_since || (!missed_shaders(before) && !missed_shaders(after));
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (before->variables[ir].type && after->variables[ir].type)
         add_pair(&run, ir_kinds[ir].line_key, FORMAT(table, "%s total", ir_kinds[ir].line),
                  before->variables[ir].total_bytes, after->variables[ir].total_bytes)
            ->plain_numbers = true;
   }
   if (before->library_bytes || after->library_bytes)
      add_pair(&run, "builtin_library", "builtin library", before->library_bytes,
               after->library_bytes);
}

static void
add_line(struct document *document, const char *side, const char *text)
{
   if (text)
      document_add(document, BLOCK_LINE, STYLE_PLAIN, FORMAT(document, "%s%s", side, text));
}

struct figure {
   const char *heading;
   int width;
   uint64_t before, after;
};

static void
add_figure_lines(struct document *document, const struct figure *columns, size_t count)
{
   const char *lines[] = {"       ", "Before:", "After: ", "Change:"};
   for (size_t i = 0; i < count; i++) {
      const char *cells[] = {
         columns[i].heading, words_number(document, columns[i].before),
         words_number(document, columns[i].after),
         words_change(document, columns[i].before, columns[i].after, words_number)};
      for (size_t line = 0; line < ARRAY_SIZE(lines); line++)
         lines[line] = FORMAT(document, "%s %*s", lines[line], columns[i].width, cells[line]);
   }
   for (size_t line = 0; line < ARRAY_SIZE(lines) - !runs_are_whole(document->report); line++)
      add_line(document, "", lines[line]);
}

/* In the columns of ms_print's table, which is what Mesa's commit messages quote. The ledger does
 * not know malloc's overhead. */
static void
add_heap_lines(struct document *document, const struct snapshot *before,
               const struct snapshot *after)
{
   const struct figure columns[] = {
      {"total(B)", 17, before->heap_bytes + before->overhead_bytes + before->stack_bytes,
       after->heap_bytes + after->overhead_bytes + after->stack_bytes},
      {"useful-heap(B)", 17, before->heap_bytes, after->heap_bytes},
      {"extra-heap(B)", 15, before->overhead_bytes, after->overhead_bytes},
   };
   if (before->from_ledger || after->from_ledger)
      add_figure_lines(document, &columns[1], 1);
   else
      add_figure_lines(document, columns, ARRAY_SIZE(columns));
}

static void
add_peak_lines(struct document *document, const struct profile *before, const struct profile *after)
{
   const struct figure columns[] = {
      {"peak-heap(B)", 17, before->peak_heap_bytes, after->peak_heap_bytes},
      {"peak-resident(B)", 17, before->process.peak_resident_bytes,
       after->process.peak_resident_bytes},
   };
   add_figure_lines(document, columns, columns[1].before && columns[1].after ? 2 : 1);
}

void
view_commit(struct document *document)
{
   const struct report *report = document->report;
   say_caveats(document);
   if (report->compiles)
      add_commit_compiles(document);
   for (size_t ir = 0; has_censuses(report) && ir < IR_COUNT; ir++) {
      add_line(document, "Before: ", variables_line(document, report->base, ir));
      add_line(document, "After:  ", variables_line(document, report, ir));
      if (report->base->variables[ir].type || report->variables[ir].type)
         add_line(document, "", "");
   }
   /* The lines of the peak would only repeat those of a snapshot that is the peak. */
   bool shows_peaks = report->snapshot == profile_ledger(report->profile, "peak") &&
                      report->base->snapshot == profile_ledger(report->base->profile, "peak") &&
                      !report_is_since(report);
   if (!shows_peaks)
      add_heap_lines(document, report->base->snapshot, report->snapshot);
   if (!shows_peaks && !report_is_since(report))
      add_line(document, "", "");
   if (!report_is_since(report) && !report->profile->is_xtree && !report->base->profile->is_xtree)
      add_peak_lines(document, report->base->profile, report->profile);

   static const struct column columns[] = {
      {.type = COLUMN_NAME, "type"},
      {.type = COLUMN_BYTES, "bytes.before", "before"},
      {.type = COLUMN_BYTES, "bytes.after", "after"},
      {.type = COLUMN_CHANGE, "bytes.change", "change"},
      {0},
   };
   struct table *table = document_table(document, "Types", "Type (bytes)", columns);
   table->plain_numbers = true;
   const json_t *types = put_changed_types(document, document->json);
   for (size_t i = 0; i < MIN(json_array_size(types), COMMIT_TYPES); i++)
      table_add_row(table, NULL, json_array_get(types, i));
}
