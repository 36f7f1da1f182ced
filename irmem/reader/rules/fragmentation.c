#include "reader/rules/fragmentation.h"

#include "reader/model/words.h"

static uint64_t
free_bytes_of(const struct profile *profile)
{
   return profile->process.loosest.parts[MEMORY_MALLOC_FREE].resident_bytes;
}

struct finding
fragmentation_judge(const void *context, const struct profile *profile)
{
   const struct process *process = &profile->process;
   struct finding finding = {.rule = rule_traits(RULE_FRAGMENTATION)->name};
   uint64_t left = free_bytes_of(profile);

   if (!process->loosest.has_parts) {
      finding.reason = "the profile has no sample of the whole process";
      return finding;
   }
   if (!process->loosest.knows_free) {
      finding.reason = "irmem did not see all of malloc's blocks";
      return finding;
   }
   if (left < NOTABLE_FREE_BYTES ||
       left < process->loosest.figures[PROCESS_RESIDENT] / NOTABLE_FREE_PART) {
      finding.status = FINDING_CLEAN;
      return finding;
   }

   finding.status = FINDING_FOUND;
   finding.bytes = left;
   for (const struct pinning_site *pin = process->pins; pin < process->pins + process->pin_count;
        pin++) {
      const uint64_t bytes = MIN(pin->bytes, left);
      *APPEND(context, finding.groups, finding.group_count) = (struct finding_group){
         .stack = pin->stack, .name = "below live blocks", .count = pin->blocks, .bytes = bytes};
      finding.count += pin->blocks;
      left -= bytes;
   }
   if (left)
      *APPEND(context, finding.groups, finding.group_count) =
         (struct finding_group){.name = "elsewhere", .bytes = left};
   return finding;
}

bool
fragmentation_is_for_application(const struct profile *profile)
{
   const struct process_moment *moment = &profile->process.loosest;
   return !moment->knows_trim ||
          moment->trimmable_bytes + moment->arena_top_bytes >= free_bytes_of(profile) / 2;
}

const char *
fragmentation_advice(const void *context, const struct profile *profile)
{
   const struct process_moment *moment = &profile->process.loosest;
   const uint64_t all = free_bytes_of(profile), top = moment->arena_top_bytes;
   const uint64_t pinned = all - MIN(all, moment->trimmable_bytes + top);
   if (!moment->knows_trim)
      return "This malloc keeps these free pages. Have it purge them after loading, or sooner: "
             "jemalloc has dirty_decay_ms, tcmalloc ReleaseFreeMemory and mimalloc mi_collect.";

   const char *advice = FORMAT(context, "malloc_trim(0) after loading would give back %s of it.",
                               words_size(context, moment->trimmable_bytes));
   if (top >= all / 10)
      advice = FORMAT(context,
                      "%s %s is at the top of threads' arenas, where that call leaves it: set "
                      "MALLOC_TRIM_THRESHOLD_, or have fewer with MALLOC_ARENA_MAX.",
                      advice, words_size(context, top));
   if (pinned >= all / 10)
      advice = FORMAT(context,
                      "%s %s shares its pages with blocks that live on: allocate those together, "
                      "apart from short-lived ones.",
                      advice, words_size(context, pinned));
   return advice;
}
