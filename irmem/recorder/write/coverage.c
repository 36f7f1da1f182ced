#include "recorder/write/coverage.h"

#include "recorder/census/attribution.h"
#include "recorder/rules/units.h"
#include "recorder/state/state.h"

#include <stdio.h>

PER_RUN unsigned coverage_cached_links;
PER_RUN atomic_uint coverage_missed_shaders;
PER_RUN bool coverage_missed_census, coverage_missed_forgotten;
PER_RUN static struct rule_finding forgotten_so_far;

void
coverage_note_forgotten(struct rule_finding *finding)
{
   check_free_finding(&forgotten_so_far);
   forgotten_so_far = *finding;
   *finding = (struct rule_finding){0};
}

static const char *
why_unjudged(const struct unit_record *record)
{
   if (record->why)
      return record->why;
   return record->is_cached && !record->judged ? "a shader cache skipped their compile"
                                               : "their compile was not over";
}

/* NULL if all shaders were judged. */
static const char *
describe_gap(const struct coverage *coverage, const char *why, bool is_last)
{
   static char text[256];
   const unsigned count = units_all.count;

   if (!attribution_is_known())
      snprintf(text, sizeof(text),
               "%u shaders were judged, but they could not be counted: the compiler makes no GL or "
               "Vulkan calls, and freed at least %u more unseen",
               coverage->judged, coverage_missed_shaders);
   else if (!is_last)
      snprintf(text, sizeof(text), "the run had not ended; %u of its first %u shaders were judged",
               coverage->judged, count);
   else if (why)
      snprintf(text, sizeof(text), "only %u of %u shaders were judged; for the rest, %s",
               coverage->judged, count, why);
   return why || coverage->has_uncounted ? text : NULL;
}

static void
settle_forgotten(struct rule_finding *finding, bool is_last)
{
   if (!is_last && !finding->tally.count)
      *finding = forgotten_so_far;
   finding->checked = is_last && handles_all.count;
   if (!finding->checked && !finding->tally.count)
      finding->unchecked_reason =
         handles_all.count ? "the run had not ended" : "no GL or Vulkan calls were seen";
   if (coverage_missed_forgotten && !finding->tally.count) {
      finding->checked = false;
      finding->unchecked_reason = "the heap was too large to read before a delete; record with "
                                  "IR_MEM_LONG_PAUSES=1";
   }
}

/* For a rule that has to look before a context ends. */
static void
settle_skipped(struct rule_finding *finding)
{
   if (coverage_missed_census && !finding->tally.count) {
      finding->checked = false;
      finding->unchecked_reason = "a context ended when there was no address space for a census";
   }
}

void
coverage_find(struct coverage *coverage, bool is_last)
{
   const char *why = NULL;

   *coverage = (struct coverage){.has_uncounted =
                                    attribution_is_known() ? !is_last : coverage_missed_shaders,
                                 .findings = units_findings};
   handles_foreach(handle) coverage->made[handle->kind] += handle->key != 0;
   coverage->made[HANDLE_SHADER] = units_all.count;
   for (uint32_t id = 1; id <= units_all.count; id++) {
      const struct unit_record *record = units_get(id);
      coverage->judged += units_is_judged(record) && !record->is_unlisted;
      coverage->cached += record->is_cached;
      if (!units_is_judged(record) && attribution_is_known())
         why = why_unjudged(record);
   }

   const char *gap = describe_gap(coverage, why, is_last);
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      struct rule_finding *finding = &coverage->findings.rules[rule];
      if (rule_traits(rule)->scope != SCOPE_COMPILE)
         continue;
      if (handles_all.count && (attribution_is_known() || !units_all.count)) {
         finding->checked = coverage->judged && state_saw_ir;
         finding->unchecked_reason = finding->checked ? NULL
                                     : state_saw_ir   ? "no shader was compiled"
                                                      : "no IR was seen";
      }
      /* An unlisted stage and its shader can both have the finding. */
      if (!attribution_is_known() && finding->units > coverage->judged)
         finding->units = coverage->judged;
      finding->is_partial = gap;
      finding->unchecked_reason = gap ? gap : finding->unchecked_reason;
   }
   settle_forgotten(&coverage->findings.rules[RULE_FORGOTTEN_OBJECT], is_last);
   settle_skipped(&coverage->findings.rules[RULE_FORGOTTEN_OBJECT]);
   settle_skipped(&coverage->findings.rules[RULE_GROWTH]);
}
