#include "reader/verdict/budget.h"

#include <string.h>

#include "reader/model/choice.h"
#include "reader/model/json_put.h"
#include "reader/model/memory.h"
#include "reader/model/schema.h"
#include "reader/model/words.h"
#include "reader/verdict/compile_budget.h"

/* Adds the number of limits in the section to *count. */
static char *
validate_section(const void *context, json_t *entries, const char *section, const char *bytes_key,
                 size_t *count)
{
   if (entries && !json_is_object(entries))
      return FORMAT(context, "\"%s\" is not an object", section);

   const char *name;
   json_t *limits;
   json_object_foreach(entries, name, limits) {
      json_int_t objects = 0, bytes = 0;
      const char *cause =
         schema_unpack(context, limits, "{s?I s?I !}", "count", &objects, bytes_key, &bytes);
      if (!cause && !strcmp(section, "findings"))
         cause = rule_check_name(context, name);
      if (cause || objects < 0 || bytes < 0)
         return FORMAT(context, "%s.%s: %s", section, name, cause ? cause : "a limit is negative");
      *count += json_object_size(limits);
   }
   return NULL;
}

char *
budget_validate(const void *context, json_t *budget, const struct profile *profile)
{
   json_t *ignored, *peak = NULL, *types = NULL, *findings = NULL, *compiles = NULL;
   const char *scope = profile->scope, *snapshot = NULL;
   double tolerance = 0;
   size_t limits = 0;

   char *cause = schema_check_version(context, budget);
   if (!cause)
      cause = schema_unpack(context, budget, "{so s?o s?s s?s s?F s?o s?o s?o s?o !}", "version",
                            &ignored, "comment", &ignored, "scope", &scope, "snapshot", &snapshot,
                            "tolerance_percent", &tolerance, "peak_heap_bytes", &peak, "types",
                            &types, "findings", &findings, "compiles", &compiles);
   if (!cause && compiles)
      cause = compile_budget_validate(context, compiles, &limits);
   if (!cause)
      cause = validate_section(context, types, "types", "total_bytes", &limits);
   if (!cause)
      cause = validate_section(context, findings, "findings", "bytes", &limits);
   if (cause)
      return cause;

   if (peak && (!json_is_integer(peak) || json_integer_value(peak) < 0))
      return FORMAT(context, "\"peak_heap_bytes\" must be a whole number, 0 or more");
   if (tolerance < 0)
      return FORMAT(context, "\"tolerance_percent\" must be 0 or more");
   if (strcmp(scope, profile->scope) != 0)
      return FORMAT(context, "the budget is for another scope than that of %s, which is '%s'",
                    profile->path, profile->scope);
   return limits || peak ? NULL : FORMAT(context, "the budget sets no limit");
}

/* A GL driver makes some IR of its own at start-up, which says nothing about the shaders. */
static bool
compiled_anything(const struct profile *profile)
{
   bool has_unit = !profile->used_api && profile->judged_units;
   for (uint32_t i = 1; i < profile->unit_count; i++)
      has_unit |= !profile->units[i].cached;
   if (profile->format == PROFILE_IRMEM && profile_is_of_mesa(profile))
      return has_unit;
   return profile_saw_ir(profile);
}

bool
budget_need_real_run(struct check_result *judgement, const struct profile *profile)
{
   judgement_need_complete(judgement, profile);
   if (!compiled_anything(profile))
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "nothing was compiled in %s%s", profile->path,
                    profile_saw_ir(profile) ? " (is the shader cache on?)" : ": no IR was seen");
   return !profile->incomplete && compiled_anything(profile);
}

struct checker {
   struct check_result *judgement;
   double tolerance_percent;
   bool compiled; /* if not, that reason replaces those for each missing type and rule */
};

static void
compare(const struct checker *checker, const char *subject, const json_t *limits, const char *key,
        uint64_t actual)
{
   const json_t *value = json_object_get(limits, key);
   uint64_t limit = (uint64_t)json_integer_value(value);
   if (!value || actual <= limit ||
       (double)(actual - limit) * 100 <= (double)limit * checker->tolerance_percent)
      return;

   struct check_result *judgement = checker->judgement;
   judgement_add(
      judgement, OUTCOME_FAIL, "%s%s%s is %s, over its budget of %s (%s; tolerance %g%%)", subject,
      *subject ? " " : "", key, words_number(judgement, actual), words_number(judgement, limit),
      words_growth(judgement, limit, actual), checker->tolerance_percent);
}

/* An IR's variables count as in its line of the report. */
static const struct type_sum *
find_variables(const struct report *report, const char *type)
{
   for (size_t ir = 0; ir < IR_COUNT; ir++) {
      if (!strcmp(type, ir_kinds[ir].variable_type))
         return &report->variables[ir];
   }
   return NULL;
}

struct type_sum
budget_type_sum(const struct report *report, const char *name)
{
   const struct type_sum *sum = report->snapshot == report->census && !report->snapshot->from_ledger
                                   ? find_variables(report, name)
                                   : NULL;
   for (uint32_t i = 0; !sum && i < report->all_type_count; i++) {
      const struct type *type = report->all_types[i].type;
      if (!type->inferred && !strcmp(type->name, name))
         sum = &report->all_types[i];
   }
   return sum ? *sum : (struct type_sum){0};
}

static void
check_type(const struct checker *checker, const struct report *report, const char *name,
           const json_t *limits)
{
   struct type_sum sum = budget_type_sum(report, name);
   compare(checker, name, limits, "count", sum.count);
   compare(checker, name, limits, "total_bytes", sum.total_bytes);

   /* A type that was never met may be misspelt, or one that this build did not let irmem see. */
   bool limit_is_zero = !json_integer_value(json_object_get(limits, "count")) &&
                        !json_integer_value(json_object_get(limits, "total_bytes"));
   bool missing = report->profile->format != PROFILE_IRMEM ||
                  (!limit_is_zero && !profile_find_type(report->profile, name));
   if (missing && checker->compiled)
      judgement_add(checker->judgement, OUTCOME_CANNOT_TELL, "the type %s was never seen in %s",
                    name, report->profile->path);
}

/* The report on the snapshot that the limits on types are for: the budget's own, or else the one
 * that was asked for, or the largest census. NULL, with the reason added, if the profile lacks it.
 */
static const struct report *
report_for_types(struct check_result *judgement, const struct report *report, const json_t *budget)
{
   const struct profile *profile = report->profile;
   const char *name = json_string_value(json_object_get(budget, "snapshot"));
   const struct snapshot *snapshot =
      report->options->snapshot ? report->snapshot : choose_largest(profile);
   bool is_chosen = name && report->options->snapshot && !strcmp(name, report->options->snapshot);
   char *error = NULL;
   if (name && !is_chosen)
      snapshot = choose_named(judgement, profile, name, &error);
   if (!snapshot) {
      judgement_add(judgement, OUTCOME_CANNOT_TELL, "the limits on types: %s", error);
      return NULL;
   }
   return snapshot == report->snapshot
             ? report
             : report_create(judgement, profile, snapshot, report->options, &error);
}

static void
check_compiles(const struct checker *checker, const struct profile *profile, json_t *section,
               const json_t *measured)
{
   const json_t *tolerance = json_object_get(section, "sum_tolerance_percent");
   struct checker of_sums = *checker;
   if (tolerance)
      of_sums.tolerance_percent = json_number_value(tolerance);
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++) {
      const char *key = compile_figures[figure].key, *statistic;
      const char *subject = FORMAT(checker->judgement, "compiles %s", key);
      const json_t *figures = json_object_get(measured, key);
      json_t *limits = json_object_get(section, key), *limit;
      json_object_foreach(limits, statistic, limit) {
         /* A part of the compiles can have a higher median than the whole. */
         if (profile->incomplete && !strcmp(statistic, "median"))
            continue;
         if (profile->compile_count && json_object_get(figures, statistic))
            compare(strcmp(statistic, "sum") != 0 ? checker : &of_sums, subject, limits, statistic,
                    get_number(figures, statistic));
         else if (checker->compiled)
            judgement_add(checker->judgement, OUTCOME_CANNOT_TELL, "%s lacks %s", profile->path,
                          profile->compile_count
                             ? "what the median and max of compiles need: record it again"
                             : "compiles, which irmem knows from calls into GL and Vulkan");
      }
   }
}

/* A run that was cut short lacks some of its shaders, and may still be past a limit. */
static bool
is_for_other_shaders(const struct profile *profile, const json_t *section, const json_t *measured)
{
   const json_t *sources = json_object_get(section, "sources");
   return sources && !profile->incomplete && compiled_anything(profile) &&
          !json_equal(sources, json_object_get(measured, "sources"));
}

void
budget_check(struct check_result *judgement, const struct report *report, json_t *budget)
{
   struct checker checker = {judgement,
                             json_number_value(json_object_get(budget, "tolerance_percent")),
                             compiled_anything(report->profile)};
   json_t *compiles = json_object_get(budget, "compiles");
   const json_t *measured = memory_own_json(judgement, compile_budget_measure(report->profile));
   if (is_for_other_shaders(report->profile, compiles, measured)) {
      judgement_add(judgement, OUTCOME_CANNOT_TELL,
                    "the budget is for other shaders than those of %s", report->profile->path);
      return;
   }
   check_compiles(&checker, report->profile, compiles, measured);
   compare(&checker, "", budget, "peak_heap_bytes", report->profile->peak_heap_bytes);

   const char *name;
   json_t *limits;
   const bool improved = compile_budget_improved(compiles, report->profile);
   const struct report *moment = improved ? NULL : report_for_types(judgement, report, budget);
   if (moment) {
      json_object_foreach(json_object_get(budget, "types"), name, limits)
         check_type(&checker, moment, name, limits);
   }
   json_object_foreach(json_object_get(budget, "findings"), name, limits) {
      const struct verdict *verdict = verdict_for(report, name);
      if ((verdict->status == FINDING_UNCHECKED && !checker.compiled) ||
          (improved && check_yields_to_compiles(verdict)) ||
          !judgement_need_checked(judgement, report, verdict))
         continue;
      judgement_need_whole(judgement, report, verdict);
      compare(&checker, name, limits, "count", verdict_count(verdict));
      compare(&checker, name, limits, "bytes", verdict_bytes(verdict));
   }
   budget_need_real_run(judgement, report->profile);
}
