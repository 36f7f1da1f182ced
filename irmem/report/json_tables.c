/* The JSON report's breakdowns: shaders, owners, functions, passes, regions, counters, the tree. */
#include "report/counters.h"
#include "report/json_parts.h"
#include "report/shaders.h"
#include "report/tree.h"
#include "report/usage.h"

static void
put_shader(json_t *object, const struct shader *shader)
{
   if (shader->name >= 0)
      put_number(object, "name", (uint64_t)shader->name);
   if (shader->program >= 0)
      put_number(object, "program", (uint64_t)shader->program);
   put_text(object, "stage", shader->stage);
   put_text(object, "source_hash", shader->source_hash);
   put_text(object, "file", shader->file);
   put_number(object, "bytes", shader->bytes);
   put_number(object, "glsl_bytes", shader->glsl_bytes);
   put_number(object, "nir_bytes", shader->nir_bytes);
   put_number(object, "nir_copies", shader->nir_copies);
   json_object_set_new(object, "judged", json_boolean(shader->judged));

   json_t *findings = shader->findings.count ? put_object(object, "findings") : NULL;
   for (uint32_t i = 0; i < shader->findings.count; i++) {
      const struct finding *finding = &shader->findings.items[i];
      json_t *figures = put_object(findings, finding->rule);
      put_number(figures, "count", finding->count);
      put_number(figures, "bytes", finding->bytes);
   }
}

static void
put_shaders(const void *scratch, json_t *root, const struct profile *profile)
{
   if (profile->format != PROFILE_IRMEM)
      return;
   struct shader_list list = shaders_by_size(scratch, profile);
   json_t *array = put_array(root, "shaders");
   for (uint32_t i = 0; i < list.count; i++)
      put_shader(append_object(array), &list.items[i]);
   if (list.median) {
      put_number(root, "median_shader_bytes", list.median->bytes);
      put_number(root, "judged_shaders", profile->judged_shaders);
   }
}

static json_t *
append_usage(json_t *array, const char *key, const struct usage *usage,
             const struct profile *profile)
{
   json_t *object = append_object(array);
   put_text(object, key, usage->name);
   put_text(object, "location", usage->location);
   put_number(object, "bytes", usage->bytes);
   if (profile->format == PROFILE_IRMEM)
      put_number(object, "count", usage->count);
   return object;
}

static void
put_run_figures(json_t *object, const struct usage *usage)
{
   put_number(object, "allocations", usage->allocations);
   put_number(object, "allocated_bytes", usage->allocated_bytes);
   put_nonzero(object, "carved_bytes", usage->carved_bytes);
}

static void
put_owners(const void *scratch, json_t *root, const struct report *report)
{
   if (report->profile->format != PROFILE_IRMEM)
      return;
   struct usages owners = usage_by_owner(scratch, report);
   json_t *array = put_array(root, "owners");
   for (uint32_t i = 0; i < owners.count; i++)
      append_usage(array, "owner", &owners.items[i], report->profile);
}

static void
put_functions(const void *scratch, json_t *root, const struct report *report)
{
   struct usages functions = usage_by_function(scratch, report);
   json_t *array = put_array(root, "functions");
   for (uint32_t i = 0; i < functions.count; i++) {
      const struct usage *usage = &functions.items[i];
      if (report_folds(report, usage->total_bytes))
         continue;
      json_t *object = append_usage(array, "function", usage, report->profile);
      put_number(object, "total_bytes", usage->total_bytes);
      if (report->has_totals)
         put_run_figures(object, usage);
   }
}

static void
put_inferred(json_t *root, const char *list, const char *key, struct usages usages,
             const struct report *report)
{
   json_t *array = usages.count ? put_array(root, list) : NULL;
   for (uint32_t i = 0; i < usages.count; i++) {
      json_t *object = append_usage(array, key, &usages.items[i], report->profile);
      put_text(object, "phase", usages.items[i].phase);
      put_flag(object, "inferred", true);
      if (report->has_totals) {
         put_run_figures(object, &usages.items[i]);
         put_number(object, "peak_bytes", usages.items[i].peak_bytes);
      }
   }
}

static void
put_regions(const void *scratch, json_t *root, const struct report *report)
{
   const struct profile *profile = report->profile;
   struct usages regions = usage_by_region(scratch, report);
   json_t *array = regions.count ? put_array(root, "regions") : NULL;
   for (uint32_t i = 0; i < regions.count; i++) {
      const struct region *region = regions.items[i].region;
      json_t *object = append_usage(array, "region", &regions.items[i], profile);
      put_number(object, "id", (uint64_t)(region - profile->regions));
      put_nonzero(object, "parent", region->parent);
      if (!region->calls)
         continue;
      put_number(object, "calls", region->calls);
      put_run_figures(object, &regions.items[i]);
      json_object_set_new(object, "kept_bytes", json_integer(region->kept_bytes));
      put_number(object, "peak_bytes", region->peak_bytes);
   }
}

static json_t *
append_counter(json_t *array, const char *key, const struct counter_sum *sum)
{
   json_t *object = append_object(array);
   put_text(object, key, sum->label);
   put_number(object, "calls", sum->calls);
   json_object_set_new(object, "sum", json_integer(sum->sum));
   return object;
}

static void
put_counters(const void *scratch, json_t *root, const struct profile *profile)
{
   struct counter_sums names = counters_by_name(scratch, profile);
   json_t *array = names.count ? put_array(root, "counters") : NULL;
   for (uint32_t i = 0; i < names.count; i++) {
      json_t *object = append_counter(array, "counter", &names.items[i]);
      json_t *regions = put_array(object, "by_region"), *lines = put_array(object, "by_line");
      for (uint32_t j = 0; j < names.items[i].regions.count; j++)
         append_counter(regions, "region", &names.items[i].regions.items[j]);
      for (uint32_t j = 0; j < names.items[i].lines.count; j++)
         append_counter(lines, "location", &names.items[i].lines.items[j]);
   }
}

static void
put_node(json_t *object, const struct report *report, const struct tree_node *node)
{
   put_text(object, "key", node->key < KEY_COUNT ? report_key_names[node->key] : NULL);
   put_text(object, "label", node->label);
   put_text(object, "location", node->location);
   put_flag(object, "inlined", node->inlined);
   put_flag(object, "inferred", node->inferred);
   put_flag(object, "remainder", node->remainder);
   put_number(object, "bytes", node->bytes);
   put_nonzero(object, "count", node->count);
   if (report->base)
      put_number(object, "base_bytes", node->base_bytes);

   json_t *children = node->child_count ? put_array(object, "children") : NULL;
   for (uint32_t i = 0; i < node->child_count; i++)
      put_node(append_object(children), report, node->children[i]);
}

void
put_tables(const void *scratch, json_t *root, const struct report *report)
{
   const struct profile *profile = report->profile;
   put_shaders(scratch, root, profile);
   put_owners(scratch, root, report);
   put_inferred(root, "phases", "phase", usage_by_phase(scratch, report), report);
   put_inferred(root, "passes", "pass", usage_by_pass(scratch, report), report);
   put_regions(scratch, root, report);
   put_counters(scratch, root, profile);
   put_functions(scratch, root, report);

   if (report->options->key_count) {
      struct tree_shape shape = tree_shape_for(report, NULL, 0);
      put_node(put_object(root, "tree"), report, tree_build(scratch, report, &shape));
   }
}
