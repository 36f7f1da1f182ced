#include "inputs.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "load/document.h"
#include "load/load.h"
#include "model/allocator_range.h"
#include "model/infer.h"
#include "model/memory.h"
#include "model/merge.h"
#include "report/budget.h"
#include "report/suppress.h"
#include "symbols/symbolise.h"

static json_t *
read_document(struct arguments *arguments, const char *path)
{
   char *error;
   json_t *document = document_read(arguments, path, &error);
   if (!document)
      refuse("%s", error);
   return document;
}

void
read_suppressions(struct arguments *arguments)
{
   const struct list *files = &arguments->suppression_files;
   if (files->count)
      arguments->report.suppressions = NEW(arguments, struct suppressions);
   for (uint32_t i = 0; i < files->count; i++) {
      json_t *document = read_document(arguments, files->items[i]);
      const char *cause = suppressions_add(arguments->report.suppressions, document);
      if (cause)
         refuse("%s: %s", files->items[i], cause);
   }
}

json_t *
read_budget(struct arguments *arguments, const struct profile *profile)
{
   json_t *budget = read_document(arguments, arguments->budget);
   const char *cause = budget_validate(arguments, budget, profile);
   if (cause)
      refuse("%s: %s", arguments->budget, cause);
   return budget;
}

static struct infer_rules *
read_rules(struct arguments *arguments)
{
   struct infer_rules *rules = infer_rules_new(arguments);
   for (uint32_t i = 0; i < arguments->rule_files.count; i++) {
      json_t *document = read_document(arguments, arguments->rule_files.items[i]);
      const char *cause = infer_rules_add(rules, document);
      if (cause)
         refuse("%s: %s", arguments->rule_files.items[i], cause);
   }
   return rules;
}

static struct profile *
read_profile(struct arguments *arguments, struct infer_rules *rules, const char *path)
{
   char *error;
   struct profile *profile = load_file(arguments, path, &error);
   if (!profile && arguments->check && rule_find(path, strlen(path)) < RULE_COUNT)
      refuse("%s (to check a rule, write --check=%s)", error, path);
   if (!profile && fnmatch("*.trace", path, 0) == 0)
      refuse("%s (to profile a trace, run: irmem-run glretrace -b %s)", error, path);
   if (!profile)
      refuse("%s", error);

   struct symbols_options symbols = arguments->symbols;
   if (profile->format == PROFILE_IRMEM &&
       (!profile->has_symbols || symbols.debug_dir || symbols.debuginfod)) {
      struct stat status;
      if (stat(path, &status) == 0)
         symbols.recorded = status.st_mtime;
      symbolise(profile, &symbols);
   }
   allocator_range_mark(profile);
   infer_apply(rules, profile);
   return profile;
}

static const struct snapshot *
choose_snapshot(struct arguments *arguments, const struct profile *profile)
{
   char *error;
   const struct snapshot *snapshot =
      report_find_snapshot(arguments, profile, &arguments->report, &error);
   if (!snapshot)
      refuse("%s", error);
   return snapshot;
}

static struct profile *
read_sum(struct arguments *arguments, struct infer_rules *rules, const struct list *files)
{
   struct merge *merge = merge_create(arguments);
   for (uint32_t i = 0; i < files->count; i++) {
      struct profile *part = read_profile(arguments, rules, files->items[i]);
      /* A launcher that went on to exec has none of the moments that --snapshot can mean. */
      const char *name = arguments->report.snapshot;
      bool has_none = !part->snapshot_count ||
                      (part->ended_in_exec && name && !profile_find_snapshot(part, name));
      const char *cause =
         merge_add(merge, part, has_none ? NULL : choose_snapshot(arguments, part));
      if (cause)
         refuse("%s", cause);
      talloc_free(part);
   }
   return merge_finish(merge);
}

struct report *
read_report(struct arguments *arguments, const struct list *files)
{
   struct infer_rules *rules = read_rules(arguments);
   bool is_sum = files->count > 1;
   const struct profile *profile =
      is_sum ? read_sum(arguments, rules, files) : read_profile(arguments, rules, files->items[0]);
   const struct snapshot *snapshot =
      is_sum ? &profile->snapshots[0] : choose_snapshot(arguments, profile);

   char *error;
   struct report *report = report_create(arguments, profile, snapshot, &arguments->report, &error);
   if (!report)
      refuse("%s", error);
   return report;
}
