#include "reader/model/metric.h"

const char *const metric_names[METRIC_COUNT] = {"live", "allocated", "allocations", "temporary"};

const char *
metric_refusal(const struct profile *profile, enum metric metric)
{
   if (profile->format != PROFILE_IRMEM)
      return "a Massif file has only the live heap";
   if (!profile->total_count && profile->allocations)
      return "the run ended before its totals were written";
   if (metric == METRIC_TEMPORARY && !profile->has_temporaries)
      return "the profile does not count temporary blocks: record it again with this release of "
             "irmem";
   return NULL;
}

const struct snapshot *
metric_snapshot(const void *context, const struct profile *profile, enum metric metric)
{
   struct snapshot *snapshot = NEW(context, struct snapshot);
   *snapshot = (struct snapshot){
      .metric = metric,
      .reason = metric_names[metric],
      .time = (double)profile->allocations,
      .counts_blocks = metric != METRIC_ALLOCATED,
      .has_rows = true,
   };
   for (uint32_t i = 0; i < profile->total_count; i++) {
      const struct site_total *total = &profile->totals[i];
      uint64_t count = metric == METRIC_TEMPORARY ? total->temporary : total->allocations;
      if (total->carved || !count)
         continue;
      struct row row = {.stack = total->stack,
                        .region = total->region,
                        .thread = total->thread,
                        .count = count,
                        .bytes = snapshot->counts_blocks ? count : total->bytes};
      *APPEND(snapshot, snapshot->rows, snapshot->row_count) = row;
      snapshot->heap_bytes += row.bytes;
      snapshot->blocks += count;
   }
   return snapshot;
}
