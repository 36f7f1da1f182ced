/* Which code allocates: functions, passes, regions and counters. */
#include <string.h>

#include "model/memory.h"
#include "report/counters.h"
#include "report/names.h"
#include "report/text/sections.h"
#include "report/usage.h"
#include "report/words.h"

#define TOP_FUNCTIONS 10
#define TOP_CALLERS 20
#define FULL_BAR "##########"

static int
order_by_allocations(const void *left, const void *right)
{
   const struct usage *a = left, *b = right;
   int order = DESCENDING(a->allocations, b->allocations);
   return order ? order : strcmp(a->name, b->name);
}

/* A pass matters for what it keeps or for how high it goes. */
static int
order_by_weight(const void *left, const void *right)
{
   const struct usage *a = left, *b = right;
   int order = DESCENDING(MAX(a->bytes, a->peak_bytes), MAX(b->bytes, b->peak_bytes));
   return order ? order : order_by_allocations(left, right);
}

static void
write_keepers(struct page *page, const struct report *report, struct usages functions)
{
   struct table *table = table_create(page, "nrrp", "Allocating function", "live", "share", "");
   for (uint32_t i = 0; i < MIN(functions.count, TOP_FUNCTIONS) && functions.items[i].bytes; i++) {
      const struct usage *usage = &functions.items[i];
      table_row(table, name_shorten(page, usage->name), amount_text(page, report, usage->bytes),
                words_share(page, usage->bytes, report->bytes), usage->location);
      table_style(table, 3, STYLE_FAINT);
   }
   table_write(table);
}

static void
write_histogram(struct page *page, struct usages functions)
{
   SORT(functions.items, functions.count, order_by_allocations);
   struct table *table =
      table_create(page, "nrrl", "Busiest function", "allocated", "allocations", "");
   for (uint32_t i = 0; i < MIN(functions.count, TOP_FUNCTIONS) && functions.items[i].allocations;
        i++) {
      const struct usage *usage = &functions.items[i];
      int length = (int)(strlen(FULL_BAR) * usage->allocations / functions.items[0].allocations);
      table_row(table, name_shorten(page, usage->name),
                words_size(page, usage->allocated_bytes + usage->carved_bytes),
                words_number(page, usage->allocations),
                FORMAT(page, "%.*s", MAX(length, 1), FULL_BAR));
   }
   table_write(table);
}

/* A chain of callers that all hold the same bytes takes one row. */
static void
write_totals(struct page *page, const struct report *report, struct usages functions)
{
   usage_sort_by_total(functions);
   struct table *table =
      table_create(page, "nrrr", "Function, with what it calls", "total", "share", "itself");
   for (uint32_t i = 0, shown = 0; i < functions.count && shown < TOP_CALLERS; i++) {
      const struct usage *usage = &functions.items[i];
      if (!usage->total_bytes ||
          (i && !usage->bytes && usage->total_bytes == usage[-1].total_bytes))
         continue;
      table_row(table, name_shorten(page, usage->name),
                amount_text(page, report, usage->total_bytes),
                words_share(page, usage->total_bytes, report->bytes),
                usage->bytes ? amount_text(page, report, usage->bytes) : "-");
      shown++;
   }
   table_write(table);
}

void
write_functions(struct page *page, const struct report *report)
{
   struct usages functions = usage_by_function(page, report);
   write_keepers(page, report, functions);
   if (report->profile->format == PROFILE_IRMEM)
      write_histogram(page, functions);
   else
      write_totals(page, report, functions);
}

static void
add_pass(struct page *page, struct table *table, const struct report *report, const char *name,
         const struct usage *usage)
{
   table_row(table, name, words_number(page, usage->allocations),
             words_size(page, usage->allocated_bytes), words_size(page, usage->carved_bytes),
             amount_text(page, report, usage->bytes),
             usage->peak_bytes ? words_size(page, usage->peak_bytes) : "-");
}

static void
add_passes_of(struct page *page, struct table *table, const struct report *report,
              struct usages passes, const char *phase, unsigned limit)
{
   struct usage rest = {0};
   uint32_t shown = 0, folded = 0;
   for (uint32_t i = 0; i < passes.count; i++) {
      const struct usage *pass = &passes.items[i];
      if (phase && pass->phase ? strcmp(phase, pass->phase) != 0 : phase != pass->phase)
         continue;
      if (shown < limit && !report_folds(report, MAX(pass->bytes, pass->peak_bytes))) {
         add_pass(page, table, report, FORMAT(page, "  %s", pass->name), pass);
         shown++;
         continue;
      }
      rest.allocations += pass->allocations;
      rest.allocated_bytes += pass->allocated_bytes;
      rest.carved_bytes += pass->carved_bytes;
      rest.bytes += pass->bytes;
      rest.peak_bytes = MAX(rest.peak_bytes, pass->peak_bytes);
      folded++;
   }
   if (folded)
      add_pass(page, table, report, FORMAT(page, "  %u more", folded), &rest);
}

void
write_passes(struct page *page, const struct report *report, unsigned limit)
{
   const struct profile *profile = report->profile;
   struct usages phases = usage_by_phase(page, report), passes = usage_by_pass(page, report);
   if (!phases.count && !passes.count && limit == ALL_ROWS && profile->region_count < 2) {
      page_gap(page);
      page_say(page, STYLE_PLAIN,
               "No pass is known: no function is named like one, and there are no regions.");
   }

   bool carved = false, totals = report->has_totals;
   for (uint32_t i = 0; totals && i < profile->total_count; i++)
      carved |= profile->totals[i].carved;
   struct table *table = table_create(page, "nrrrrr", "Pass (inferred)",
                                      totals ? "allocations" : NULL, totals ? "allocated" : NULL,
                                      carved ? "carved" : NULL, "kept", totals ? "peak" : NULL);

   SORT(passes.items, passes.count, order_by_weight);
   for (uint32_t i = 0; i < phases.count; i++) {
      add_pass(page, table, report, phases.items[i].name, &phases.items[i]);
      table_style(table, 0, STYLE_BOLD);
      add_passes_of(page, table, report, passes, phases.items[i].name, limit);
   }
   bool outside = false;
   for (uint32_t i = 0; i < passes.count; i++)
      outside |= !passes.items[i].phase;
   if (outside) {
      table_row(table, "no known phase", NULL, NULL, NULL, NULL, NULL);
      table_style(table, 0, STYLE_BOLD);
      add_passes_of(page, table, report, passes, NULL, limit);
   }
   table_write(table);
}

void
write_regions(struct page *page, const struct report *report)
{
   struct usages regions = usage_by_region(page, report);
   struct table *table = table_create(page, "nrrrrrr", "Region", "calls", "allocations",
                                      "allocated", "kept", "peak", "live");
   for (uint32_t i = 0; i < regions.count; i++) {
      const struct usage *usage = &regions.items[i];
      const struct region *region = usage->region;
      const char *name =
         FORMAT(page, "%*s%s", 2 * (int)MIN(region->depth - 1, 10), "", usage->name);
      const char *live = words_size(page, usage->bytes);
      if (region->calls)
         table_row(table, name, words_number(page, region->calls),
                   words_number(page, region->allocations), words_size(page, region->bytes),
                   words_signed_size(page, region->kept_bytes),
                   words_size(page, region->peak_bytes), live);
      else
         table_row(table, name, "?", "?", "?", "?", "?", live);
   }
   table_write(table);
}

static void
add_counters(struct page *page, struct table *table, const char *prefix, struct counter_sums sums)
{
   for (uint32_t i = 0; i < sums.count; i++) {
      const struct counter_sum *sum = &sums.items[i];
      const char *label = *prefix ? path_fit(sum->label, page->width - 35) : sum->label;
      table_row(table, FORMAT(page, "%s%s", prefix, label), words_number(page, sum->calls),
                words_signed(page, sum->sum));
      add_counters(page, table, "  in ", sum->regions);
      add_counters(page, table, "  at ", sum->lines);
   }
}

void
write_counters(struct page *page, const struct report *report)
{
   struct table *table = table_create(page, "nrr", "Counter", "calls", "sum");
   add_counters(page, table, "", counters_by_name(page, report->profile));
   table_write(table);
}
