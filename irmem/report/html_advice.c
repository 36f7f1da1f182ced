/* The page's findings. */
#include "model/memory.h"
#include "report/breakdown.h"
#include "report/html_data.h"
#include "report/names.h"
#include "report/sentences.h"
#include "report/words.h"

#define MAX_PARTS 8
#define MAX_FRAMES 12
#define MAX_PATH_STEPS 12

/* A long path keeps its ends: the example, and the owner. */
static json_t *
pack_path(const struct finding_group *group)
{
   json_t *path = json_array();
   for (uint32_t i = 0; i < group->path_length; i++) {
      if (i < MAX_PATH_STEPS / 2 || i + MAX_PATH_STEPS / 2 >= group->path_length)
         json_array_append_new(path, html_text(group->path[i]));
      else if (i == MAX_PATH_STEPS / 2)
         json_array_append_new(path, html_text("..."));
   }
   return path;
}

static json_t *
pack_stack(const void *context, const struct profile *profile, const struct finding *finding,
           const struct finding_group *group)
{
   struct trace *trace = trace_create(context);
   breakdown_read_stack(trace, profile, finding, group);
   json_t *stack = json_array();
   for (uint32_t i = trace->first; i < MIN(trace->count, trace->first + MAX_FRAMES); i++) {
      const struct step *step = &trace->steps[i];
      json_array_append_new(stack, html_frame(context, step_label(context, profile, step),
                                              step_location(context, profile, step)));
   }
   return stack;
}

static json_t *
pack_part(const struct part *part)
{
   return json_pack("{so so so}", "label", html_text(part->label), "count",
                    html_number(part->count), "bytes", html_number(part->bytes));
}

static json_t *
pack_parts(const void *context, const struct profile *profile, const struct finding *finding,
           bool by_site)
{
   struct breakdown breakdown =
      (by_site ? breakdown_by_site : breakdown_by_name)(context, profile, finding);
   json_t *parts = json_array();
   struct part rest = {0};
   for (uint32_t i = 0; i < breakdown.count; i++) {
      const struct part *part = &breakdown.parts[i];
      if (i >= MAX_PARTS) {
         rest.count += part->count;
         rest.bytes += part->bytes;
         continue;
      }
      json_t *packed = pack_part(part);
      if (by_site)
         json_object_set_new(packed, "stack", pack_stack(context, profile, finding, part->example));
      else
         json_object_set_new(packed, "path", pack_path(part->example));
      json_array_append_new(parts, packed);
   }

   if (breakdown.count > MAX_PARTS) {
      rest.label = FORMAT(context, "%s more", words_number(context, breakdown.count - MAX_PARTS));
      json_array_append_new(parts, pack_part(&rest));
   }
   return parts;
}

static json_t *
pack_advice(const void *context, const struct report *report, const struct verdict *verdict)
{
   const struct finding *finding = verdict_lead(verdict);
   json_t *sentences = json_array();
   for (const char **text = advice_sentences(context, report, verdict); *text; text++)
      json_array_append_new(sentences, html_text(*text));

   json_t *advice = json_object();
   json_object_set_new(advice, "rule", html_text(verdict->rule.name));
   json_object_set_new(advice, "severity", html_text(severity_name(verdict->rule.severity)));
   json_object_set_new(advice, "fixer", html_text(fixer_text(report, verdict)));
   json_object_set_new(advice, "summary", html_text(verdict_summary(context, verdict, finding)));
   json_object_set_new(advice, "sentences", sentences);
   json_object_set_new(advice, "bytes", html_number(finding->bytes));
   if (verdict->snapshot->has_resident)
      json_object_set_new(advice, "resident_bytes", html_number(finding->resident_bytes));
   json_object_set_new(advice, "names", pack_parts(context, report->profile, finding, false));
   json_object_set_new(advice, "sites", pack_parts(context, report->profile, finding, true));
   return advice;
}

json_t *
html_advice(const void *context, const struct report *report)
{
   json_t *list = json_array();
   for (uint32_t i = 0; i < report->verdict_count; i++) {
      if (report->verdicts[i].status == FINDING_FOUND)
         json_array_append_new(list, pack_advice(context, report, &report->verdicts[i]));
   }
   return list;
}
