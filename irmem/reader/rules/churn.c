/* churn: functions that allocate far more than they ever hold.
 *
 * Any compiler does that when it is run on one shader after another, so only two habits count:
 * growing a block in small steps, and freeing it before anything else is allocated. Either is a
 * finding where one function's is a large part of all that the run allocates. */
#include "reader/model/index.h"
#include "reader/rules/run_rules.h"

#define LEAST_PERCENT 10 /* of the run's bytes, or of its allocations */

/* For a finding by bytes, which must also reach the peak. A block that is freed at once costs
 * little unless there are many, or it is large enough for malloc to map it. */
#define LEAST_BYTES 32000000
#define LEAST_STEPS 200
#define LEAST_TEMPORARIES 10000
#define MAPPED_BLOCK_BYTES 131072

/* For a finding by number alone. */
#define LEAST_ALLOCATIONS 100000

struct waste {
   uint64_t count, bytes;
   uint64_t small_steps; /* among `count` */
};

/* The totals do not say how large the wasteful blocks were, so they count as the site's average. */
static struct waste
waste_of(const struct site_total *total)
{
   uint64_t count = MIN(MAX(total->temporary, total->small_steps), total->allocations);
   if (total->carved || !count)
      return (struct waste){0};
   return (struct waste){
      count, (uint64_t)((double)total->bytes * (double)count / (double)total->allocations),
      total->small_steps};
}

static bool
is_large(const struct profile *profile, struct waste waste)
{
   bool is_costly = waste.small_steps >= LEAST_STEPS || waste.count >= LEAST_TEMPORARIES ||
                    (waste.count >= LEAST_STEPS && waste.bytes / waste.count >= MAPPED_BLOCK_BYTES);
   bool by_bytes = is_costly && waste.bytes >= MAX(LEAST_BYTES, profile->peak_heap_bytes) &&
                   waste.bytes >= profile->allocated_bytes / 100 * LEAST_PERCENT;
   return by_bytes || (waste.count >= LEAST_ALLOCATIONS &&
                       waste.count >= profile->allocations / 100 * LEAST_PERCENT);
}

/* Gives each total that has any waste the ordinal of its function in `*wastes`. */
static uint32_t *
sum_by_function(const void *context, const struct blame *blame, struct waste **wastes)
{
   const struct profile *profile = blame->profile;
   uint32_t *ordinals = NEW_ARRAY(context, uint32_t, profile->total_count), count = 0;
   struct index *functions = index_create(ordinals);
   struct call_trace *trace = trace_create(ordinals);
   for (uint32_t i = 0; i < profile->total_count; i++) {
      struct waste waste = waste_of(&profile->totals[i]);
      if (!waste.count || !profile->totals[i].stack)
         continue;
      trace_read(trace, profile, profile->totals[i].stack);
      const struct step *step = blame_step(blame, trace);
      uint32_t *ordinal = index_at(
         functions, *step_function(step) ? (uintptr_t)step_function(step) : (uintptr_t)step->frame,
         0);
      struct waste *sum = FIND_OR_APPEND(ordinals, *wastes, count, ordinal);
      sum->count += waste.count;
      sum->bytes += waste.bytes;
      sum->small_steps += waste.small_steps;
      ordinals[i] = *ordinal;
   }
   return ordinals;
}

struct finding
churn_judge(const void *context, const struct blame *blame)
{
   const struct profile *profile = blame->profile;
   struct finding finding = {.rule = rule_traits(RULE_CHURN)->name};
   if (!profile->has_temporaries || !profile->total_count)
      return finding;

   struct waste *wastes = NULL;
   uint32_t *ordinals = sum_by_function(context, blame, &wastes);
   for (uint32_t i = 0; wastes && i < profile->total_count; i++) {
      const struct site_total *total = &profile->totals[i];
      if (!ordinals[i] || !is_large(profile, wastes[ordinals[i] - 1]))
         continue;
      struct waste waste = waste_of(total);
      *APPEND(context, finding.groups, finding.group_count) = (struct finding_group){
         .stack = total->stack,
         .name = total->small_steps * 2 >= waste.count ? CHURN_BY_GROWING : CHURN_BY_FREEING,
         .count = waste.count,
         .bytes = waste.bytes,
      };
      finding.count += waste.count;
      finding.bytes += waste.bytes;
   }
   talloc_free(ordinals);

   if (finding.count)
      finding.status = FINDING_FOUND;
   else if (profile->incomplete && !profile->ledger_is_final)
      finding.reason = "the totals are not of the whole run";
   else
      finding.status = FINDING_CLEAN;
   return finding;
}

static struct waste
waste_of_run(const struct profile *profile)
{
   struct waste sum = {0};
   for (uint32_t i = 0; i < profile->total_count; i++) {
      const struct waste waste = waste_of(&profile->totals[i]);
      sum.count += waste.count;
      sum.bytes += waste.bytes;
   }
   return sum;
}

bool
churn_has_grown(const struct profile *before, const struct profile *after)
{
   const struct waste old = waste_of_run(before), new = waste_of_run(after);
   return new.count > old.count || new.bytes > old.bytes;
}
