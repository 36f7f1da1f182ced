#include "reader/model/metric.h"

const char *const metric_names[METRIC_COUNT] = {"live", "allocated", "allocations", "temporary",
                                                "mapped"};

const char *
metric_refusal(const struct profile *profile, enum metric metric)
{
   if (profile->format != PROFILE_IRMEM)
      return "a Massif file has only the live heap";
   if (metric == METRIC_MAPPED)
      return profile->process.has_mapped
                ? NULL
                : "the profile does not have mappings: record it with this release's irmem-run";
   if (!profile->total_count && profile->allocations)
      return "the run ended before its totals were written";
   if (metric == METRIC_TEMPORARY && !profile->has_temporaries)
      return "the profile does not count temporary blocks: record it again with this release of "
             "irmem";
   return NULL;
}

static void
add_mapped_rows(struct snapshot *snapshot, const struct process *process)
{
   for (uint32_t i = 0; i < process->mapped_count; i++) {
      const struct mapped_site *site = &process->mapped[i];
      if (!site->peak.bytes)
         continue;
      *APPEND(snapshot, snapshot->rows, snapshot->row_count) =
         (struct row){.stack = site->stack,
                      .region = site->region,
                      .thread = site->thread,
                      .count = site->peak.count,
                      .bytes = site->peak.bytes};
      snapshot->heap_bytes += site->peak.bytes;
      snapshot->blocks += site->peak.count;
   }
}

const struct snapshot *
metric_snapshot(const void *context, const struct profile *profile, enum metric metric)
{
   struct snapshot *snapshot = NEW(context, struct snapshot);
   *snapshot = (struct snapshot){
      .metric = metric,
      .reason = metric_names[metric],
      .time = (double)profile->allocations,
      .counts_blocks = metric != METRIC_ALLOCATED && metric != METRIC_MAPPED,
      .has_rows = true,
   };
   if (metric == METRIC_MAPPED) {
      add_mapped_rows(snapshot, &profile->process);
      return snapshot;
   }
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
