/* What is live: by type, by owner and by shader. */
#include "model/memory.h"
#include "report/names.h"
#include "report/shaders.h"
#include "report/text/sections.h"
#include "report/usage.h"
#include "report/words.h"

static void
add_type(struct page *page, struct table *table, const struct report *report, const char *name,
         const struct type_sum *sum)
{
   table_row(table, name, sum->count ? words_number(page, sum->count) : "-",
             words_size(page, sum->bytes),
             sum->name_bytes ? words_size(page, sum->name_bytes) : "-",
             amount_text(page, report, sum->total_bytes),
             words_share(page, sum->total_bytes, report->bytes));
}

void
write_types(struct page *page, const struct report *report)
{
   const struct snapshot *snapshot = report->snapshot;
   bool exact = report->profile->format == PROFILE_IRMEM;
   struct table *table =
      table_create(page, "nrrrrr", "Type", exact ? "count" : NULL, exact ? "object" : NULL,
                   exact ? "name" : NULL, "total", "share");
   struct type_sum rest = {0};
   uint32_t folded = 0;
   bool any_inferred = false;

   for (uint32_t i = 0; i < report->type_count; i++) {
      const struct type_sum *sum = &report->types[i];
      if (sum->type->kind != TYPE_UNTYPED && report_folds(report, sum->total_bytes)) {
         rest.count += sum->count;
         rest.bytes += sum->bytes;
         rest.name_bytes += sum->name_bytes;
         rest.total_bytes += sum->total_bytes;
         folded++;
         continue;
      }
      add_type(page, table, report, type_label(page, sum->type), sum);
      table_style(table, 0, sum->type->kind == TYPE_OBJECT ? STYLE_PLAIN : STYLE_FAINT);
      any_inferred |= sum->type->inferred;
   }
   if (folded)
      add_type(page, table, report,
               FORMAT(page, "%u more under %g%%", folded, report->options->threshold), &rest);
   table_write(table);

   if (any_inferred)
      page_say(page, STYLE_FAINT, "Inferred types come from function names, and are lower bounds.");
   if (snapshot->ralloc_bytes && !report->focus)
      page_say(page, STYLE_FAINT,
               "Named: %.1f%% of the %s in ralloc blocks, or %.1f%% without overhead rows.",
               snapshot_named_percent(snapshot, true), words_size(page, snapshot->ralloc_bytes),
               snapshot_named_percent(snapshot, false));
}

void
write_owners(struct page *page, const struct report *report)
{
   if (report->profile->owner_count < 2 || !profile_saw_ir(report->profile))
      return;
   struct usages owners = usage_by_owner(page, report);
   struct table *table = table_create(page, "nrrr", "Owner", "count", "heap", "share");
   for (uint32_t i = 0; i < owners.count; i++) {
      const struct usage *owner = &owners.items[i];
      table_row(table, owner->name, words_number(page, owner->count),
                words_size(page, owner->bytes), words_share(page, owner->bytes, report->bytes));
   }
   table_write(table);
}

static void
add_shader(struct page *page, struct table *table, const struct shader *shader, const char *label)
{
   uint64_t waste = 0;
   for (uint32_t i = 0; i < shader->findings.count; i++)
      waste += shader->findings.items[i].bytes;
   table_row(table, label, shader->source_hash ? shader->source_hash : "-",
             words_size(page, shader->bytes), words_size(page, shader->glsl_bytes),
             words_size(page, shader->nir_bytes), words_number(page, shader->nir_copies),
             shader->judged ? words_size(page, waste) : "?");
}

void
write_shaders(struct page *page, const struct report *report, unsigned limit)
{
   struct shader_list list = shaders_by_size(page, report->profile);
   if (!list.count)
      return;
   struct table *table =
      table_create(page, "nlrrrrr", list.count > limit ? "Worst shaders" : "Shader", "source hash",
                   "keeps", "GLSL IR", "NIR", "copies", page->width >= 90 ? "waste" : NULL);
   uint32_t judged = 0;
   for (uint32_t i = 0; i < list.count; i++) {
      judged += list.items[i].judged;
      if (i < limit && !report_folds(report, list.items[i].bytes))
         add_shader(page, table, &list.items[i], shader_label(page, &list.items[i]));
   }
   if (list.count > 2)
      add_shader(page, table, list.median, "the median shader");
   table_write(table);
   page_say(page, STYLE_FAINT, "%s in the run, %s judged, each in its worst state%s.",
            words_count(page, list.count, "shader"),
            judged == list.count ? "all" : words_number(page, judged),
            limit < list.count ? "; see --by shader" : "");
}
