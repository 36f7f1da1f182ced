/* --write-budget: limits that this run meets, and that its reruns meet too.
 *
 * The compiles are the same in every rerun. On one thread so is the heap. On several, it depends on
 * which compiles happen to overlap, so the limit on its peak allows for the worst that they could,
 * and what else depends on that gets no limit. */
#include <string.h>

#include "reader/model/choice.h"
#include "reader/model/compiles.h"
#include "reader/model/json_put.h"
#include "reader/model/schema.h"
#include "reader/model/words.h"
#include "reader/verdict/budget.h"
#include "reader/verdict/compile_budget.h"

#define TOLERANCE_PERCENT 2
#define BUSY_THREAD_PERCENT 2 /* of the run's allocations */

/* A thread of the program that compiled at all may get a far larger share in the next run. */
static unsigned
count_busy_threads(const struct profile *profile)
{
   uint64_t *allocations = NEW_ARRAY(NULL, uint64_t, profile->thread_count);
   for (uint32_t i = 0; i < profile->total_count; i++)
      allocations[profile->totals[i].thread] += profile->totals[i].allocations;
   bool *compiled = NEW_ARRAY(allocations, bool, profile->thread_count);
   for (uint32_t i = 0; i < profile->compile_count; i++)
      compiled[profile->compiles[i].thread] |= !profile->compiles[i].is_job;
   unsigned count = 0;
   for (uint32_t i = 0; i < profile->thread_count; i++)
      count += compiled[i] || (allocations[i] &&
                               allocations[i] * 100 >= profile->allocations * BUSY_THREAD_PERCENT);
   talloc_free(allocations);
   return count;
}

/* The highest that the heap stayed for a while. */
static uint64_t
lasting_heap(const struct profile *profile)
{
   uint64_t bytes = 0;
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      if (!snapshot->from_ledger && !snapshot->in_flight)
         bytes = MAX(bytes, snapshot->heap_bytes);
   }
   for (uint32_t i = 0; i < profile->timeline.point_count; i++)
      bytes = MAX(bytes, profile->timeline.points[i].low);
   return MIN(bytes, profile->peak_heap_bytes);
}

/* The peak if every thread were at its worst at once: in one of the largest compiles or, where
 * those are not known, as far above the lasting heap as the peak was. */
static uint64_t
worst_peak(const struct profile *profile, unsigned threads)
{
   uint64_t lasting = lasting_heap(profile);
   if (!profile->compile_count)
      return lasting + threads * (profile->peak_heap_bytes - lasting);

   const struct compile **sorted = compiles_by_peak(NULL, profile);
   uint64_t peak = profile->peak_heap_bytes;
   for (uint32_t i = 0; i < threads && sorted[i]; i++)
      peak += sorted[i]->peak_bytes - MIN(sorted[i]->once.peak_bytes, sorted[i]->peak_bytes);
   talloc_free(sorted);
   return peak;
}

static bool
is_variable_type(const char *name)
{
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (!strcmp(name, ir_kinds[ir].variable_type))
         return true;
   }
   return false;
}

static void
put_types(json_t *budget, const struct report *report)
{
   const struct snapshot *snapshot = report->snapshot;
   if (snapshot->from_ledger)
      put_text(budget, "snapshot", report->options->snapshot ? report->options->snapshot : "peak");
   json_t *types = put_object(budget, "types");
   for (uint32_t i = 0; report->profile->format == PROFILE_IRMEM && i < report->all_type_count;
        i++) {
      const struct type_sum *sum = &report->all_types[i];
      const char *name = sum->type->name;
      bool large = (double)sum->total_bytes * 100 >=
                   report->options->threshold * (double)snapshot->heap_bytes;
      if (!sum->type->inferred && (large || is_variable_type(name)))
         put_number(put_object(types, name), "total_bytes",
                    budget_type_sum(report, name).total_bytes);
   }
}

static bool
has_every_compile(const struct profile *profile, const struct snapshot *census)
{
   const uint64_t programs = profile->made[MADE_PROGRAMS] + profile->made[MADE_PIPELINES];
   return !profile->compile_count || census->live_shaders >= profile->unit_count - 1 ||
          (programs && census->live_programs >= programs);
}

/* With threads, only a census after the last compile has the same types in every run. */
static const struct report *
report_that_repeats(const void *context, const struct report *report)
{
   const struct snapshot *census =
      report->options->snapshot ? report->snapshot : choose_largest(report->profile);
   char *error;
   if (census->from_ledger || census->in_flight || !has_every_compile(report->profile, census))
      return NULL;
   return report_create(context, report->profile, census, report->options, &error);
}

/* The limits on compiles stand in for the rules that measure one part of a run against the rest. */
static bool
finding_repeats(const struct report *report, enum rule_id id, unsigned threads)
{
   const struct verdict *verdict = verdict_for(report, rule_traits(id)->name);
   if (verdict->rule.scope == SCOPE_READER)
      return !report->profile->compile_count;
   return threads <= 1 || verdict->rule.scope == SCOPE_COMPILE ||
          (verdict->status == FINDING_CLEAN && id != RULE_UNTOUCHED);
}

static void
put_findings(json_t *budget, const struct report *report, unsigned threads)
{
   json_t *findings = put_object(budget, "findings");
   for (enum rule_id id = 0; id < RULE_COUNT; id++) {
      const struct verdict *verdict = verdict_for(report, rule_traits(id)->name);
      if (verdict->status == FINDING_UNCHECKED || verdict_shown(verdict)->inferred ||
          verdict_why_partial(report, verdict) || !finding_repeats(report, id, threads))
         continue;
      json_t *limits = put_object(findings, verdict->rule.name);
      put_number(limits, "count", verdict_count(verdict));
      put_number(limits, "bytes", verdict_bytes(verdict));
   }
}

json_t *
budget_from_report(struct check_result *judgement, const struct report *report)
{
   const struct profile *profile = report->profile;
   if (!budget_need_real_run(judgement, profile))
      return NULL;

   /* A sum has lost count of its threads, and its peak depends on how the shaders were shared out.
    */
   const bool is_sum = profile->file_count > 1, has_peak = !is_sum || !profile->compile_count;
   unsigned threads = !has_peak ? profile->file_count : is_sum ? 1 : count_busy_threads(profile);
   uint64_t peak = threads > 1 ? worst_peak(profile, threads) : profile->peak_heap_bytes;
   json_t *budget = json_pack("{si ss si}", "version", SCHEMA_VERSION, "scope", profile->scope,
                              "tolerance_percent", TOLERANCE_PERCENT);
   if (has_peak && peak > profile->peak_heap_bytes)
      put_text(budget, "comment",
               FORMAT(judgement,
                      "The peak was %s. Its limit allows for %u threads at their worst at once.",
                      words_count(judgement, profile->peak_heap_bytes, "byte"), threads));
   if (profile->compile_count)
      json_object_set_new(budget, "compiles", compile_budget_write(profile));
   if (has_peak)
      put_number(budget, "peak_heap_bytes", peak);
   const struct report *moment = threads > 1 ? report_that_repeats(judgement, report) : report;
   if (moment)
      put_types(budget, moment);
   put_findings(budget, report, threads);
   return budget;
}
