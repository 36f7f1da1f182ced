/* Which sections the text report has, and in what order. */
#include "model/memory.h"
#include "report/formats.h"
#include "report/text/sections.h"

#define WORST_SHADERS 5
#define PASSES_A_PHASE 6

static void
write_sites(struct page *page, const struct report *report)
{
   static const enum report_key keys[] = {KEY_SITE};
   struct tree_shape shape = tree_shape_for(report, keys, ARRAY_SIZE(keys));
   write_tree(page, report, &shape);
}

static void
write_everything(struct page *page, const struct report *report)
{
   write_advice(page, report);
   write_types(page, report);
   write_owners(page, report);
   write_shaders(page, report, WORST_SHADERS);
   write_passes(page, report, PASSES_A_PHASE);
   write_regions(page, report);
   write_counters(page, report);
   write_functions(page, report);
   write_finding_details(page, report);
   write_timeline(page, report);
}

static void
write_focus(struct page *page, const struct report *report)
{
   write_types(page, report);
   write_owners(page, report);
   write_functions(page, report);
   write_sites(page, report);
}

/* On its own, each of these keys has a table that says more than a tree of one level would. */
static void
write_by_keys(struct page *page, const struct report *report)
{
   const struct report_options *options = report->options;
   const struct profile *profile = report->profile;
   enum report_key key = options->key_count == 1 && !report->base ? options->keys[0] : KEY_COUNT;
   if (key == KEY_TYPE) {
      write_types(page, report);
   } else if (key == KEY_SHADER && !report->focus && profile->shader_count > 1) {
      write_shaders(page, report, ALL_ROWS);
   } else if (key == KEY_PASS) {
      write_passes(page, report, ALL_ROWS);
      write_regions(page, report);
   } else if (key == KEY_REGION && (profile->region_count > 1 || profile->counter_count)) {
      write_regions(page, report);
      write_counters(page, report);
   } else {
      write_sites(page, report);
   }
}

void
text_write(const struct report *report, FILE *file)
{
   struct page *page = page_create(file, report->options->width, report->options->colour);
   if (report->base)
      write_comparison(page, report);
   else
      write_summary(page, report);

   if (report->profile->snapshot_count) {
      if (report->options->key_count)
         write_by_keys(page, report);
      else if (report->base)
         write_changes(page, report);
      else if (report->focus)
         write_focus(page, report);
      else
         write_everything(page, report);
   }
   write_suppressions(page, report);
   write_unchecked(page, report);
   talloc_free(page);
}
