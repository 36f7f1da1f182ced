/* Which heaps the page can break down. */
#include <inttypes.h>
#include <string.h>

#include "reader/emit/html.h"
#include "reader/model/compiles.h"
#include "reader/model/focus.h"
#include "reader/model/metric.h"
#include "reader/model/names.h"
#include "reader/verdict/compile_diff.h"
#include "reader/verdict/verdict.h"

#define MAX_MOMENTS 12
#define MAX_MASSIF_MOMENTS 100 /* their trees are small, and are all that the file has */
#define MAX_COMPILES 24

const struct html_heap *
html_heap_of(const struct html_heaps *heaps, const struct snapshot *snapshot)
{
   for (uint32_t i = 0; i < heaps->count; i++) {
      if (heaps->items[i].report->snapshot == snapshot)
         return &heaps->items[i];
   }
   return NULL;
}

const struct html_heap *
html_heap_named(const struct html_heaps *heaps, const char *id)
{
   for (uint32_t i = 0; i < heaps->count; i++) {
      if (!strcmp(heaps->items[i].id, id))
         return &heaps->items[i];
   }
   return NULL;
}

static struct html_heap
describe(const void *context, const struct report *report)
{
   static const char *const metric_titles[METRIC_COUNT] = {
      [METRIC_ALLOCATED] = "bytes allocated",
      [METRIC_ALLOCATIONS] = "allocations",
      [METRIC_TEMPORARY] = "temporary allocations",
      [METRIC_MAPPED] = "mapped memory",
   };
   const struct snapshot *snapshot = report->snapshot;
   if (snapshot->metric != METRIC_LIVE) {
      const char *name = metric_names[snapshot->metric];
      return (struct html_heap){name, "run", metric_titles[snapshot->metric],
                                FORMAT(context, "--metric %s", name), report};
   }

   if (snapshot->compile) {
      uint64_t index = snapshot->compile->index;
      return (struct html_heap){FORMAT(context, "compile-%" PRIu64, index), "compile",
                                compile_phrase(context, report->profile, snapshot->compile),
                                FORMAT(context, "--compile %" PRIu64, index), report};
   }
   if (snapshot->of_compiles)
      return (struct html_heap){"compiles", "compile", "the largest compiles", NULL, report};

   const char *name = snapshot->from_ledger && strcmp(snapshot->reason, "request") != 0
                         ? snapshot->reason
                         : FORMAT(context, "%" PRIu64, snapshot->index);
   bool is_sum = report->profile->file_count > 1;
   return (struct html_heap){name, "moment", is_sum ? "the sum" : snapshot_label(context, snapshot),
                             is_sum ? NULL : FORMAT(context, "--snapshot %s", name), report};
}

static void
add_snapshot(const void *context, struct html_heaps *heaps, const struct snapshot *snapshot)
{
   if (!snapshot || !snapshot->has_rows || html_heap_of(heaps, snapshot))
      return;
   struct html_heap heap = describe(context, report_at(context, heaps->items[0].report, snapshot));
   if (!html_heap_named(heaps, heap.id))
      *APPEND(context, heaps->items, heaps->count) = heap;
}

static void
add_moments(const void *context, struct html_heaps *heaps, const struct report *report)
{
   const struct profile *profile = report->profile;
   const struct snapshot *last = profile_ledger(profile, "last");
   add_snapshot(context, heaps, report->census);
   add_snapshot(context, heaps, profile_ledger(profile, "peak"));
   add_snapshot(context, heaps, profile_marked_peak(profile));
   add_snapshot(context, heaps, last ? last : profile_find_snapshot(profile, "exit"));
   bool is_massif = profile->format == PROFILE_MASSIF;
   uint32_t most = is_massif ? MAX_MASSIF_MOMENTS : MAX_MOMENTS;
   for (uint32_t i = 0; i < profile->snapshot_count && heaps->count < most; i++) {
      if (is_massif || profile->snapshots[i].label)
         add_snapshot(context, heaps, &profile->snapshots[i]);
   }
}

static void
add_compiles(const void *context, struct html_heaps *heaps, const struct profile *profile)
{
   uint32_t end = heaps->count + MAX_COMPILES;
   for (const struct compile **compile = compiles_by_peak(context, profile);
        *compile && heaps->count < end; compile++) {
      if ((*compile)->row_count)
         add_snapshot(context, heaps, compiles_snapshot(context, profile, *compile));
   }
}

/* Without `before`, the heap is that of the run after alone. */
static void
add_change(const void *context, struct html_heaps *heaps, const char *id, const char *title,
           const struct snapshot *before, const struct snapshot *after)
{
   const struct report *own = heaps->items[0].report;
   struct report *report = report_at(context, own, after);
   report->base = before ? report_at(context, own->base, before) : NULL;
   *APPEND(context, heaps->items, heaps->count) =
      (struct html_heap){id, "compile", title, NULL, report};
}

static void
add_changes_of_compiles(const void *context, struct html_heaps *heaps, const struct report *report)
{
   static const char *const titles[BYTE_FIGURES] = {"all compiles' peaks",
                                                    "what all compiles keep"};
   const struct profile *before = report->base->profile, *after = report->profile;
   for (enum compile_figure id = 0;
        before->compile_sums.has_sites && after->compile_sums.has_sites && id < BYTE_FIGURES; id++)
      add_change(context, heaps, compile_figures[id].key, titles[id],
                 compiles_sum(context, &before->compile_sums.sites[id]),
                 compiles_sum(context, &after->compile_sums.sites[id]));

   const struct compile_pair *pairs = report->compiles->figures[FIGURE_PEAK].pairs;
   const uint32_t end = heaps->count + MAX_COMPILES;
   for (const struct compile_pair *pair = pairs;
        pair < pairs + report->compiles->count && heaps->count < end; pair++) {
      if (!pair->after->row_count)
         continue;
      const char *name = compile_phrase(context, after, pair->after);
      add_change(context, heaps, FORMAT(context, "compile-%td", pair->after - after->compiles + 1),
                 pair->before->row_count ? name : FORMAT(context, "%s, after", name),
                 pair->before->row_count ? compiles_snapshot(context, before, pair->before) : NULL,
                 compiles_snapshot(context, after, pair->after));
   }
}

/* As everywhere, a focus does not narrow a finding. */
static void
add_finding(const void *context, struct html_heaps *heaps, const struct report *report,
            const struct verdict *verdict)
{
   const struct finding *finding = verdict_shown(verdict);
   if (verdict->status != FINDING_FOUND || !finding->group_count)
      return;

   struct snapshot *snapshot = NEW(context, struct snapshot);
   snapshot->has_rows = true;
   for (uint32_t i = 0; i < finding->group_count; i++) {
      const struct finding_group *group = &finding->groups[i];
      const struct row whole = {
         .type = group->type, .stack = group->stack, .count = group->count, .bytes = group->bytes};
      const struct snapshot *compiled =
         group->compile && group->compile->row_count && group->bytes == group->compile->peak_bytes
            ? compiles_snapshot(snapshot, report->profile, group->compile)
            : NULL;
      for (uint32_t j = 0; j < (compiled ? compiled->row_count : 1); j++)
         *APPEND(snapshot, snapshot->rows, snapshot->row_count) =
            compiled ? compiled->rows[j] : whole;
      snapshot->of_compiles |= compiled != NULL;
   }
   struct report unfocused = *report;
   unfocused.focus = NULL;
   *APPEND(context, heaps->items, heaps->count) =
      (struct html_heap){verdict->rule.name, "finding", verdict->rule.name, NULL,
                         report_at(context, &unfocused, snapshot)};
}

struct html_heaps
html_choose_heaps(const void *context, const struct report *report)
{
   const struct profile *profile = report->profile;
   struct html_heaps heaps = {0};
   struct html_heap *own = APPEND(context, heaps.items, heaps.count);
   *own = describe(context, report);
   if (report->base)
      *own = (struct html_heap){"change", "moment", "the change", NULL, report};

   if (!report->base && profile->file_count == 1) {
      add_moments(context, &heaps, report);
      add_compiles(context, &heaps, profile);
   }
   if (report->base && report->compiles)
      add_changes_of_compiles(context, &heaps, report);
   for (enum metric metric = METRIC_ALLOCATED; metric < METRIC_COUNT; metric++) {
      const bool has_rows =
         metric == METRIC_MAPPED ? profile->process.mapped_count : profile->total_count;
      if (!report->base && has_rows && !focus_has_type(report->focus) &&
          !metric_refusal(profile, metric))
         add_snapshot(context, &heaps, metric_snapshot(context, profile, metric));
   }
   for (uint32_t i = 0; i < report->verdict_count; i++)
      add_finding(context, &heaps, report, &report->verdicts[i]);
   return heaps;
}
