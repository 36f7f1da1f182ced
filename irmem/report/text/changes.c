/* --diff, as a report and as rows for a commit message. */
#include <inttypes.h>

#include "model/memory.h"
#include "report/diff.h"
#include "report/formats.h"
#include "report/text/sections.h"
#include "report/words.h"

#define TOP_CHANGES 10
#define COMMIT_WIDTH 72
#define COMMIT_TYPES 6
#define COMMIT_ROW "%-7s %17s %17s %15s\n"

static void
add_pair(struct page *page, struct table *table, const char *name, uint64_t before, uint64_t after,
         const char *(*spell)(const void *, uint64_t))
{
   table_row(table, name, spell(page, before), spell(page, after),
             words_change(page, before, after, spell), words_growth(page, before, after));
   table_style(table, 3, after > before ? STYLE_RED : after < before ? STYLE_GREEN : STYLE_PLAIN);
}

static struct table *
pair_table(struct page *page, const char *title)
{
   return table_create(page, "nrrrr", title, "before", "after", "change", "");
}

static void
write_doubts(struct page *page, const struct report *report)
{
   const struct profile *before = report->base->profile, *after = report->profile;
   if (before->incomplete)
      page_say(page, STYLE_RED, "The profile before is incomplete: %s.", before->incomplete);
   if (after->incomplete)
      page_say(page, STYLE_RED, "The profile after is incomplete: %s.", after->incomplete);
   if (before->bypassed)
      page_say(page, STYLE_YELLOW, "In the run before: %s", words_sentence(page, before->bypassed));
   if (after->bypassed)
      page_say(page, STYLE_YELLOW, "In the run after: %s", words_sentence(page, after->bypassed));
   if (before->format != after->format)
      page_say(page, STYLE_YELLOW, "One is a Massif file, so only sizes and functions compare.");
   else if (before->shader_count != after->shader_count)
      page_say(page, STYLE_YELLOW, "The runs differ: %s before, and %s after.",
               words_count(page, before->shader_count - 1, "shader"),
               words_number(page, after->shader_count - 1));
   if (report->focus)
      page_say(page, STYLE_BOLD, "Types, functions and passes are those in focus: '%s'.",
               report->options->focus);
}

void
write_comparison(struct page *page, const struct report *report)
{
   const struct report *base = report->base;
   page_say(page, STYLE_BOLD, "Before: %s, snapshot %" PRIu64, base->profile->path,
            base->snapshot->index);
   page_say(page, STYLE_BOLD, "After:  %s, snapshot %" PRIu64, report->profile->path,
            report->snapshot->index);
   write_doubts(page, report);

   struct table *table = pair_table(page, "Run");
   add_pair(page, table, "peak", base->profile->peak_heap_bytes, report->profile->peak_heap_bytes,
            words_size);
   add_pair(page, table, "heap", base->snapshot->heap_bytes, report->snapshot->heap_bytes,
            words_size);
   if (report->focus)
      add_pair(page, table, "in focus", base->bytes, report->bytes, words_size);
   if (base->snapshot->has_resident && report->snapshot->has_resident)
      add_pair(page, table, "resident", base->snapshot->resident_bytes,
               report->snapshot->resident_bytes, words_size);
   if (diff_has_counts(report))
      add_pair(page, table, "allocations", base->profile->allocations, report->profile->allocations,
               words_number);
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      const struct type_sum *before = &base->variables[ir], *after = &report->variables[ir];
      if (before->type && after->type)
         add_pair(page, table, FORMAT(page, "%s total", ir_kinds[ir].line), before->total_bytes,
                  after->total_bytes, words_number);
   }
   if (base->library_bytes || report->library_bytes)
      add_pair(page, table, "builtin library", base->library_bytes, report->library_bytes,
               words_size);
   table_write(table);
}

static void
add_change(struct page *page, struct table *table, const struct change *change)
{
   const uint64_t *bytes = change->bytes, *peak = change->peak_bytes;
   if (change->unchecked[BEFORE] || change->unchecked[AFTER])
      table_row(table, change->name,
                change->unchecked[BEFORE] ? "unchecked" : words_size(page, bytes[BEFORE]),
                change->unchecked[AFTER] ? "unchecked" : words_size(page, bytes[AFTER]), NULL,
                NULL);
   else
      add_pair(page, table, change->name, bytes[BEFORE], bytes[AFTER], words_size);
   if (peak[BEFORE] != peak[AFTER])
      add_pair(page, table, "  its peak", peak[BEFORE], peak[AFTER], words_size);
}

static void
write_section(struct page *page, const struct report *report, enum diff_kind kind,
              const char *title)
{
   struct changes changes = diff_changes(page, report, kind);
   struct table *table = pair_table(page, title);
   uint32_t count = 0;
   uint64_t rest[2] = {0};
   for (uint32_t i = 0; i < changes.count; i++) {
      const struct change *change = &changes.items[i];
      if (change->unchecked[BEFORE] && change->unchecked[AFTER])
         continue;
      if (count++ < TOP_CHANGES) {
         add_change(page, table, change);
      } else {
         rest[BEFORE] += change->bytes[BEFORE];
         rest[AFTER] += change->bytes[AFTER];
      }
   }

   if (count > TOP_CHANGES) {
      const char *more = FORMAT(page, "%s more", words_number(page, count - TOP_CHANGES));
      /* Phases hold passes, so their sum would count bytes twice. */
      if (kind == DIFF_PASS)
         table_row(table, more, NULL, NULL, NULL, NULL);
      else
         add_pair(page, table, more, rest[BEFORE], rest[AFTER], words_size);
   }
   table_write(table);
}

void
write_changes(struct page *page, const struct report *report)
{
   write_section(page, report, DIFF_FINDING, "Finding");
   write_section(page, report, DIFF_TYPE, "Type");
   write_section(page, report, DIFF_PASS, "Pass");
   write_section(page, report, DIFF_SITE, "Allocating function");
   write_section(page, report, DIFF_SHADER, "Shader");
}

static void
write_variable_rows(struct page *page, const struct report *report)
{
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      const char *before = variables_line(page, report->base, ir);
      const char *after = variables_line(page, report, ir);
      if (before)
         fprintf(page->file, "Before: %s\n", before);
      if (after)
         fprintf(page->file, "After:  %s\n", after);
      if (before || after)
         page_gap(page);
   }
}

static void
write_heap_rows(struct page *page, const struct report *report)
{
   const struct snapshot *sides[] = {report->base->snapshot, report->snapshot};
   uint64_t figures[2][3];
   fprintf(page->file, COMMIT_ROW, "", "total(B)", "useful-heap(B)", "extra-heap(B)");
   for (unsigned side = BEFORE; side <= AFTER; side++) {
      uint64_t *row = figures[side];
      row[1] = sides[side]->heap_bytes;
      row[2] = sides[side]->extra_bytes;
      row[0] = row[1] + row[2] + sides[side]->stack_bytes;
      fprintf(page->file, COMMIT_ROW,
              side == BEFORE ? "Before:" : "After:", words_number(page, row[0]),
              words_number(page, row[1]), words_number(page, row[2]));
   }

   const char *changes[3];
   for (unsigned i = 0; i < 3; i++)
      changes[i] = words_change(page, figures[BEFORE][i], figures[AFTER][i], words_number);
   fprintf(page->file, COMMIT_ROW, "Change:", changes[0], changes[1], changes[2]);
}

void
commit_write(const struct report *report, FILE *file)
{
   struct page *page = page_create(file, COMMIT_WIDTH, false);
   write_doubts(page, report);
   write_variable_rows(page, report);
   write_heap_rows(page, report);

   struct changes changes = diff_changes(page, report, DIFF_TYPE);
   struct table *table =
      table_create(page, "nrrrr", "Type (bytes)", "before", "after", "change", NULL);
   for (uint32_t i = 0; i < MIN(changes.count, COMMIT_TYPES); i++) {
      const struct change *change = &changes.items[i];
      add_pair(page, table, change->name, change->bytes[BEFORE], change->bytes[AFTER],
               words_number);
   }
   table_write(table);
   talloc_free(page);
}
