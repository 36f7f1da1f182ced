#include "reader/verdict/suppress.h"

#include <fnmatch.h>
#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/schema.h"
#include "reader/model/text.h"

const char *const suppression_keys[] = {"rule", "type", "name", "function", "module", "except"};

static char *
add_entry(struct suppressions *list, json_t *object)
{
   struct suppression entry = {0};
   const char *const *keys = suppression_keys, **patterns = entry.patterns;
   json_t *comment = NULL;
   char *cause =
      schema_unpack(list, object, "{s?s s?s s?s s?s s?s s?s s?o !}", keys[0], &patterns[0], keys[1],
                    &patterns[1], keys[2], &patterns[2], keys[3], &patterns[3], keys[4],
                    &patterns[4], keys[5], &patterns[5], "comment", &comment);
   if (cause)
      return cause;

   bool empty = true;
   for (unsigned field = 0; field < SUPPRESS_FIELD_COUNT; field++) {
      if (patterns[field])
         patterns[field] = text_clean(list, patterns[field]);
      empty &= !patterns[field] || field == SUPPRESS_EXCEPT;
   }
   if (empty)
      return FORMAT(list, "it has no pattern, so it would hide every finding");

   entry.comment = json_string_value(comment);
   *APPEND(list, list->entries, list->count) = entry;
   const char *rule = entry.patterns[SUPPRESS_RULE];
   return rule && !strpbrk(rule, "*?[") ? rule_check_name(list, rule) : NULL;
}

char *
suppressions_add(struct suppressions *suppressions, json_t *document)
{
   json_t *entries = NULL, *entry, *ignored;
   char *cause = schema_check_version(suppressions, document);
   if (!cause)
      cause = schema_unpack(suppressions, document, "{so s?o s?o !}", "version", &ignored,
                            "comment", &ignored, "suppressions", &entries);
   if (cause)
      return cause;
   if (!json_is_array(entries))
      return FORMAT(suppressions, "expected \"suppressions\": [...]");
   size_t i;
   json_array_foreach(entries, i, entry) {
      cause = add_entry(suppressions, entry);
      if (cause)
         return FORMAT(suppressions, "entry %zu: %s", i + 1, cause);
   }
   return NULL;
}

static bool
matches(const char *pattern, const char *text)
{
   return !pattern || (text && (!strcmp(pattern, text) || fnmatch(pattern, text, 0) == 0));
}

static bool
has_function(const char *pattern, const struct profile *profile, struct call_trace *trace)
{
   void *scratch = NEW(trace, char);
   bool found = false;
   for (uint32_t i = 0; !found && i < trace->count; i++) {
      const char *label = step_label(scratch, profile, &trace->steps[i]);
      found = matches(pattern, label) || matches(pattern, name_shorten(scratch, label));
   }
   talloc_free(scratch);
   return found;
}

static bool
has_module(const char *pattern, const struct profile *profile, const struct call_trace *trace)
{
   for (uint32_t i = 0; i < trace->count; i++) {
      const char *path = profile->modules[trace->steps[i].frame->module].path;
      if (matches(pattern, path) || matches(pattern, path_base(path)))
         return true;
   }
   return false;
}

static bool
stack_matches(const struct suppression *entry, const struct profile *profile,
              struct call_trace *trace, uint32_t stack)
{
   const char *function = entry->patterns[SUPPRESS_FUNCTION];
   const char *module = entry->patterns[SUPPRESS_MODULE];
   const char *except = entry->patterns[SUPPRESS_EXCEPT];
   trace_read(trace, profile, stack);
   return (!module || has_module(module, profile, trace)) &&
          (!function || has_function(function, profile, trace)) &&
          !(except && has_function(except, profile, trace));
}

/* The first entry that matches, or the number of entries. */
static uint32_t
find_entry(const struct report *report, const char *rule, const struct finding_group *group,
           struct call_trace *trace)
{
   const struct suppressions *list = report->options->suppressions;
   const struct profile *profile = report->profile;
   for (uint32_t i = 0; i < list->count; i++) {
      const struct suppression *entry = &list->entries[i];
      if (matches(entry->patterns[SUPPRESS_RULE], rule) &&
          matches(entry->patterns[SUPPRESS_TYPE], profile->types[group->type].name) &&
          matches(entry->patterns[SUPPRESS_NAME], group->name) &&
          stack_matches(entry, profile, trace, group->stack))
         return i;
   }
   return list->count;
}

/* The groups of one compile stand together. */
static void
measure_largest_compile(struct finding *finding, uint64_t most_bytes)
{
   uint64_t bytes = 0, count = 0;
   const bool counts_compiles = rule_traits_by_name(finding->rule).scope == SCOPE_READER;

   finding->bytes = 0;
   finding->count = counts_compiles ? finding->group_count : 0;
   for (const struct finding_group *group = finding->groups;
        group < finding->groups + finding->group_count; group++) {
      const bool goes_on = group > finding->groups && group[-1].compile == group->compile;
      bytes = group->bytes + (goes_on ? bytes : 0);
      count = group->count + (goes_on ? count : 0);
      finding->bytes = MAX(finding->bytes, MIN(bytes, most_bytes));
      finding->count = MAX(finding->count, count);
   }
}

/* Gives what each entry took, and their sum after the last. */
static struct suppressed *
filter(struct report *report, struct finding *finding)
{
   uint32_t entry_count = report->options->suppressions->count;
   struct suppressed *taken = NEW_ARRAY(report, struct suppressed, entry_count + 1);
   struct call_trace *trace = trace_create(taken);
   struct finding_group *kept = NULL;
   uint32_t kept_count = 0;
   const uint64_t whole_bytes = finding->bytes;

   for (uint32_t i = 0; i < finding->group_count; i++) {
      const struct finding_group *group = &finding->groups[i];
      uint32_t entry = find_entry(report, finding->rule, group, trace);
      if (entry == entry_count) {
         *APPEND(report, kept, kept_count) = *group;
         continue;
      }
      taken[entry].count += group->count;
      taken[entry].bytes += group->bytes;
      taken[entry_count].count += group->count;
      taken[entry_count].bytes += group->bytes;
      finding->count -= MIN(finding->count, group->count);
      finding->bytes -= MIN(finding->bytes, group->bytes);
      finding->resident_bytes -= MIN(finding->resident_bytes, group->resident_bytes);
   }

   const bool has_lost_some = kept_count < finding->group_count;
   const bool is_of_compiles = has_lost_some && finding->groups->compile;
   finding->groups = kept;
   finding->group_count = kept_count;
   if (is_of_compiles)
      measure_largest_compile(finding, whole_bytes);
   if (has_lost_some) {
      /* Groups do not say which shaders they are in, or how full their slabs are. */
      finding->units = finding->used_bytes = 0;
      if (!finding->count && !finding->bytes)
         finding->status = finding->inferred ? FINDING_UNCHECKED : FINDING_CLEAN;
   }
   return taken;
}

void
suppressions_apply(struct report *report, struct verdict *verdict)
{
   /* The two findings overlap, so the larger figure stands for both. */
   const struct suppressed *live = filter(report, &verdict->live);
   const struct suppressed *run = filter(report, &verdict->run);
   uint32_t count = report->options->suppressions->count;
   for (uint32_t i = 0; i < count; i++) {
      report->suppressed[i].count += MAX(live[i].count, run[i].count);
      report->suppressed[i].bytes += MAX(live[i].bytes, run[i].bytes);
   }
   verdict->suppressed_count = MAX(live[count].count, run[count].count);
   verdict->suppressed_bytes = MAX(live[count].bytes, run[count].bytes);
}
