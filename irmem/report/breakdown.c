#include "report/breakdown.h"

#include <string.h>

#include "model/index.h"
#include "model/memory.h"
#include "report/names.h"

/* How far from the allocation a function that copies IR is looked for. */
#define CLONE_REACH 16

static bool
copies_ir(const char *function)
{
   return strstr(function, "nir_") &&
          (strstr(function, "_clone") || strstr(function, "_deserialize"));
}

void
breakdown_read_stack(struct trace *trace, const struct profile *profile,
                     const struct finding *finding, const struct finding_group *group)
{
   trace_read(trace, profile, group->stack);
   if (!rule_traits_by_name(finding->rule).blames_copier)
      return;
   uint32_t reach = trace->first + CLONE_REACH;
   for (uint32_t i = trace->first; i + 1 < trace->count && i < reach; i++) {
      if (copies_ir(step_function(&trace->steps[i])))
         trace->first = i + 1;
   }
}

static void
add(struct breakdown *breakdown, struct index *index, const char *label,
    const struct finding_group *group)
{
   uint32_t *end = index_at_text(index, label, 0);
   if (!*end) {
      breakdown->parts[breakdown->count++] = (struct part){.label = label, .example = group};
      *end = breakdown->count;
   }
   struct part *part = &breakdown->parts[*end - 1];
   part->count += group->count;
   part->bytes += group->bytes;
   part->resident_bytes += group->resident_bytes;
   if (group->bytes > part->example->bytes)
      part->example = group;
}

static int
order_parts(const void *left, const void *right)
{
   const struct part *a = left, *b = right;
   int order = DESCENDING(a->bytes, b->bytes);
   return order ? order : strcmp(a->label, b->label);
}

struct breakdown
breakdown_by_name(const void *context, const struct profile *profile, const struct finding *finding)
{
   struct breakdown breakdown = {NEW_ARRAY(context, struct part, finding->group_count), 0};
   struct index *index = index_create(context);
   for (uint32_t i = 0; i < finding->group_count; i++) {
      const struct finding_group *group = &finding->groups[i];
      add(&breakdown, index, group->name ? group->name : profile->types[group->type].name, group);
   }
   talloc_free(index);
   SORT(breakdown.parts, breakdown.count, order_parts);
   return breakdown;
}

static const char *
site_label(const void *context, const struct profile *profile, const struct trace *trace)
{
   const char *label = NULL;
   for (uint32_t i = trace->first; i < MIN(trace->count, trace->first + BREAKDOWN_SITE_DEPTH);
        i++) {
      const char *name = name_shorten(context, step_label(context, profile, &trace->steps[i]));
      const char *location = step_location(context, profile, &trace->steps[i]);
      if (label)
         label = FORMAT(context, "%s <- %s", label, name);
      else
         label = location ? FORMAT(context, "%s (%s)", name, location) : name;
   }
   return label ? label : "no stack";
}

static struct breakdown
by_stack(const void *context, const struct profile *profile, const struct finding *finding,
         bool whole_site)
{
   struct breakdown breakdown = {NEW_ARRAY(context, struct part, finding->group_count), 0};
   struct index *index = index_create(context);
   struct trace *trace = trace_create(index);
   for (uint32_t i = 0; i < finding->group_count; i++) {
      breakdown_read_stack(trace, profile, finding, &finding->groups[i]);
      const char *function = trace->count ? step_function(&trace->steps[trace->first]) : "";
      add(&breakdown, index, whole_site ? site_label(context, profile, trace) : function,
          &finding->groups[i]);
   }
   talloc_free(index);
   SORT(breakdown.parts, breakdown.count, order_parts);
   return breakdown;
}

struct breakdown
breakdown_by_site(const void *context, const struct profile *profile, const struct finding *finding)
{
   return by_stack(context, profile, finding, true);
}

struct breakdown
breakdown_by_function(const void *context, const struct profile *profile,
                      const struct finding *finding)
{
   return by_stack(context, profile, finding, false);
}
