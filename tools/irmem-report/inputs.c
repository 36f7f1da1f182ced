#include "inputs.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "reader/load/load.h"
#include "reader/load/queue.h"
#include "reader/load/source_files.h"
#include "reader/model/choice.h"
#include "reader/model/compiles.h"
#include "reader/model/infer.h"
#include "reader/model/memory.h"
#include "reader/model/merge.h"
#include "reader/model/metric.h"
#include "reader/model/names.h"
#include "reader/model/words.h"
#include "reader/verdict/budget.h"
#include "reader/verdict/suppress.h"

static void
refuse_if(const char *path, const char *cause)
{
   if (cause)
      refuse("%s: %s", path, cause);
}

static json_t *
read_json(struct arguments *arguments, const char *path)
{
   char *error;
   json_t *document = load_json(arguments, path, &error);
   if (!document)
      refuse("%s", error);
   return document;
}

void
read_suppressions(struct arguments *arguments)
{
   const struct list *files = &arguments->suppression_files;
   arguments->report.suppressions = NEW(arguments, struct suppressions);
   for (uint32_t i = 0; i < files->count; i++)
      refuse_if(files->items[i], suppressions_add(arguments->report.suppressions,
                                                  read_json(arguments, files->items[i])));
   if (!arguments->no_default_suppressions)
      suppressions_add_defaults(arguments->report.suppressions);
}

json_t *
read_budget(struct arguments *arguments, const struct profile *profile)
{
   json_t *budget = read_json(arguments, arguments->budget);
   refuse_if(arguments->budget, budget_validate(arguments, budget, profile));
   return budget;
}

static struct infer_rules *
read_rules(struct arguments *arguments)
{
   struct infer_rules *rules = infer_rules_new(arguments);
   const struct list *files = &arguments->rule_files;
   for (uint32_t i = 0; i < files->count; i++)
      refuse_if(files->items[i], infer_rules_add(rules, read_json(arguments, files->items[i])));
   return rules;
}

static struct profile *
read_profile(struct arguments *arguments, struct infer_rules *rules, struct load_queue *queue,
             const char *path)
{
   char *error;
   struct profile *profile = load_queue_next(queue, arguments, &error);
   if (!profile && arguments->check && rule_find(path, strlen(path)) < RULE_COUNT)
      refuse("%s (to check a rule, write --check=%s)", error, path);
   if (!profile && fnmatch("*.trace", path, 0) == 0)
      refuse("%s (to profile a trace, run: irmem-run glretrace -b %s)", error, path);
   if (!profile)
      refuse("%s", error);

   struct symbols_options symbols = arguments->symbols;
   if (profile->format == PROFILE_IRMEM &&
       (!profile->has_symbols || symbols.debug_dir || symbols.sysroot || symbols.debuginfod)) {
      struct stat status;
      if (stat(path, &status) == 0)
         symbols.recorded = status.st_mtime;
      symbolise(profile, &symbols);
   }
   infer_allocator_range(profile);
   infer_apply(rules, profile);
   return profile;
}

static const struct snapshot *
find_snapshot(struct arguments *arguments, const struct profile *profile, const char *name)
{
   char *error;
   const struct snapshot *snapshot = choose_named(arguments, profile, name, &error);
   if (!snapshot)
      refuse("%s", error);
   return snapshot;
}

static struct profile *
read_sum(struct arguments *arguments, struct infer_rules *rules, struct load_queue *queue,
         const struct list *files)
{
   struct merge *merge = merge_create(arguments);
   for (uint32_t i = 0; i < files->count; i++) {
      struct profile *part = read_profile(arguments, rules, queue, files->items[i]);
      /* A launcher that went on to exec has none of the moments that --snapshot can mean. */
      const char *name = arguments->report.snapshot;
      bool has_none = !part->snapshot_count ||
                      (part->ended_in_exec && name && !profile_find_snapshot(part, name));
      const char *cause = merge_add(
         merge, part, has_none ? NULL : find_snapshot(arguments, part, name ? name : "largest"));
      if (cause)
         refuse("%s", cause);
      talloc_free(part);
   }
   return merge_finish(merge);
}

static json_t *
read_source_files(struct arguments *arguments)
{
   const struct list *folders = &arguments->shader_folders;
   json_t *names = folders->count ? memory_own_json(arguments, json_object()) : NULL;
   for (uint32_t i = 0; i < folders->count; i++)
      refuse_if(FORMAT(arguments, "--shaders %s", folders->items[i]),
                source_files_add(arguments, names, folders->items[i]));
   return names;
}

static const struct profile *
read_profiles(struct arguments *arguments, struct infer_rules *rules, json_t *source_files,
              const struct list *files)
{
   struct load_queue *queue = load_queue_create(arguments, files->items, files->count);
   struct profile *profile = files->count > 1
                                ? read_sum(arguments, rules, queue, files)
                                : read_profile(arguments, rules, queue, files->items[0]);
   profile->source_files = source_files;
   uint32_t nameless = 0;
   for (uint32_t i = 1; source_files && i < profile->unit_count; i++)
      nameless += !profile_source_file(profile, profile->units[i].source_hash);
   if (nameless)
      profile_note(profile,
                   "The files of %u of the %u shaders: nothing under --shaders has their hashes.",
                   nameless, profile->unit_count - 1);
   return profile;
}

static const struct snapshot *
find_compiles(struct arguments *arguments, const struct profile *profile)
{
   if (!profile->compile_count)
      refuse("%s has no compiles: %s", profile->path,
             profile_ledger(profile, "peak")
                ? "irmem knows them from calls into GL and Vulkan, and saw none that compiled"
                : "they are known only in a profile from this release of irmem-run");
   if (arguments->compile > profile->compile_count)
      refuse("%s: no compile %" PRIu64 "; there are 1 to %u", profile->path, arguments->compile,
             profile->compile_count);
   const struct compile *only =
      arguments->compile ? &profile->compiles[arguments->compile - 1] : NULL;
   return compiles_snapshot(arguments, profile, only);
}

/* Only a census knows who keeps the bytes. */
static bool
needs_owners(const struct arguments *arguments)
{
   const struct report_options *options = &arguments->report;
   bool is_table_of_shaders = options->key_count == 1 && arguments->format == &text_format &&
                              !options->focus && !options->ignore && !arguments->bases.count &&
                              !arguments->since;
   return arguments_have_key(arguments, KEY_HOLDER) || arguments_have_key(arguments, KEY_OWNER) ||
          (arguments_have_key(arguments, KEY_SHADER) && !is_table_of_shaders);
}

/* Without --snapshot, both sides of a diff show their peaks if either would, and both have one. */
static bool
shows_peak(const struct arguments *arguments, const struct profile *profile,
           const struct profile *base)
{
   const struct snapshot *peak = profile_ledger(profile, "peak");
   const struct snapshot *base_peak = base ? profile_ledger(base, "peak") : peak;
   return peak && base_peak && !needs_owners(arguments) &&
          (choose_default(profile) == peak || (base && choose_default(base) == base_peak));
}

static const struct snapshot *
choose_snapshot(struct arguments *arguments, const struct profile *profile, bool peak)
{
   if (arguments->metric != METRIC_LIVE) {
      refuse_if(profile->path, metric_refusal(profile, arguments->metric));
      return metric_snapshot(arguments, profile, arguments->metric);
   }
   if (arguments->compile || arguments_have_key(arguments, KEY_COMPILE))
      return find_compiles(arguments, profile);
   if (!arguments->report.snapshot)
      return peak ? profile_ledger(profile, "peak") : choose_largest(profile);
   return profile->file_count > 1 ? profile->snapshots
                                  : find_snapshot(arguments, profile, arguments->report.snapshot);
}

static struct report *
create_report(struct arguments *arguments, const struct profile *profile,
              const struct snapshot *snapshot)
{
   if (snapshot->from_ledger && needs_owners(arguments))
      refuse("%s: only a census knows holders, owners and shaders, and %s", profile->path,
             profile_find_snapshot(profile, "largest")
                ? "this moment is the ledger's; try --snapshot largest"
                : "the run ended before its first");
   char *error;
   struct report *report = report_create(arguments, profile, snapshot, &arguments->report, &error);
   if (!report)
      refuse("%s", error);
   return report;
}

struct report *
read_report(struct arguments *arguments)
{
   struct infer_rules *rules = read_rules(arguments);
   json_t *source_files = read_source_files(arguments);
   const struct profile *profile = read_profiles(arguments, rules, source_files, &arguments->files);
   const struct profile *base =
      arguments->bases.count ? read_profiles(arguments, rules, source_files, &arguments->bases)
                             : NULL;
   bool peak = shows_peak(arguments, profile, base);
   const struct snapshot *since =
      arguments->since ? find_snapshot(arguments, profile, arguments->since) : NULL;
   struct report *report = create_report(arguments, profile,
                                         since && !arguments->report.snapshot
                                            ? choose_after(profile, since)
                                            : choose_snapshot(arguments, profile, peak));

   const struct report *before = since ? create_report(arguments, profile, since) : NULL;
   if (base)
      before = create_report(arguments, base, choose_snapshot(arguments, base, peak));
   const char *cause = before ? report_compare(report, before) : NULL;
   if (cause)
      refuse("%s", cause);
   return report;
}
