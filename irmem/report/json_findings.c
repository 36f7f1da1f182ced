/* The JSON report's findings and suppressions. */
#include "report/breakdown.h"
#include "report/json_parts.h"
#include "report/names.h"
#include "report/suppress.h"

/* Each has a whole stack, and the rest would swamp the document. */
#define MOST_SITES 50

static void
put_stack(const void *scratch, json_t *object, const struct profile *profile,
          const struct trace *trace)
{
   json_t *stack = put_array(object, "stack");
   for (uint32_t i = trace->first; i < trace->count; i++) {
      const struct step *step = &trace->steps[i];
      json_t *frame = append_object(stack);
      put_text(frame, "function", step_label(scratch, profile, step));
      put_text(frame, "location", step_location(scratch, profile, step));
      put_flag(frame, "inlined", step_is_inlined(step));
   }
}

static json_t *
append_part(json_t *array, const char *key, const struct part *part, bool has_resident)
{
   json_t *object = append_object(array);
   put_text(object, key, part->label);
   put_nonzero(object, "count", part->count);
   put_number(object, "bytes", part->bytes);
   if (has_resident)
      put_number(object, "resident_bytes", part->resident_bytes);

   json_t *path = part->example->path_length ? put_array(object, "path") : NULL;
   for (uint32_t i = 0; i < part->example->path_length; i++)
      json_array_append_new(path, json_string(part->example->path[i]));
   return object;
}

static void
put_breakdowns(const void *scratch, json_t *object, const struct report *report,
               const struct finding *finding)
{
   const struct profile *profile = report->profile;
   struct breakdown names = breakdown_by_name(scratch, profile, finding);
   json_t *array = put_array(object, "by_name");
   for (uint32_t i = 0; i < names.count; i++)
      append_part(array, "name", &names.parts[i], report->snapshot->has_resident);

   struct breakdown sites = breakdown_by_site(scratch, profile, finding);
   struct trace *trace = trace_create(scratch);
   array = put_array(object, "by_site");
   for (uint32_t i = 0; i < sites.count; i++) {
      json_t *site = append_part(array, "site", &sites.parts[i], report->snapshot->has_resident);
      if (i < MOST_SITES) {
         breakdown_read_stack(trace, profile, finding, sites.parts[i].example);
         put_stack(scratch, site, profile, trace);
      }
   }
}

static void
put_figures(json_t *object, const struct report *report, const struct finding *finding)
{
   if (!finding->inferred)
      put_number(object, "count", finding->count);
   put_number(object, "bytes", finding->bytes);
   if (report->snapshot->has_resident)
      put_number(object, "resident_bytes", finding->resident_bytes);
   put_nonzero(object, "used_bytes", finding->used_bytes);
   put_nonzero(object, "shaders", finding->shaders);
   put_flag(object, "inferred", finding->inferred);
}

static void
put_verdict(const void *scratch, json_t *object, const struct report *report,
            const struct verdict *verdict)
{
   put_text(object, "rule", verdict->rule.name);
   put_text(object, "status", finding_status_name(verdict->status));
   put_text(object, "severity", severity_name(verdict->rule.severity));
   put_text(object, "reason", verdict->reason);
   if (verdict->status == FINDING_UNCHECKED)
      return;

   bool live = verdict->live.status != FINDING_UNCHECKED;
   put_figures(object, report, live ? &verdict->live : &verdict->run);
   put_text(object, "source",
            !live                                   ? "run"
            : verdict->snapshot == report->snapshot ? "snapshot"
                                                    : "exit");
   if (verdict->run.status != FINDING_UNCHECKED)
      put_figures(put_object(object, "run"), report, &verdict->run);
   if (verdict->suppressed_bytes) {
      json_t *suppressed = put_object(object, "suppressed");
      put_number(suppressed, "count", verdict->suppressed_count);
      put_number(suppressed, "bytes", verdict->suppressed_bytes);
   }
   if (verdict->status != FINDING_FOUND)
      return;

   put_text(object, "fix", verdict->rule.fixer == FIXER_COMPILER ? "compiler" : "application");
   put_text(object, "summary", verdict_summary(scratch, verdict, verdict_lead(verdict)));
   put_text(object, "advice", verdict->rule.advice);
   put_breakdowns(scratch, object, report, verdict_lead(verdict));
}

void
put_findings(const void *scratch, json_t *root, const struct report *report)
{
   json_t *findings = put_array(root, "findings");
   for (uint32_t i = 0; i < report->verdict_count; i++)
      put_verdict(scratch, append_object(findings), report, &report->verdicts[i]);

   const struct suppressions *list = report->options->suppressions;
   json_t *entries = list ? put_array(root, "suppressions") : NULL;
   for (uint32_t i = 0; list && i < list->count; i++) {
      json_t *entry = append_object(entries);
      for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++)
         put_text(entry, suppression_keys[field], list->entries[i].patterns[field]);
      put_number(entry, "count", report->suppressed[i].count);
      put_number(entry, "bytes", report->suppressed[i].bytes);
   }
}
