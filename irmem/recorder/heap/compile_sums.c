#include "recorder/heap/compile_sums.h"

#include "shared/ledger/compile_limits.h"

/* For each site, its id in the table or 0. */
PER_RUN static id_list sum_ids;

static struct compile_sum *
sum_of(uint32_t site)
{
   uint32_t *id = vector_reserve(&sum_ids, site + 1) ? &sum_ids.items[site] : NULL;

   if (id && !*id)
      *id = ledger_add(&ledger.compile_sums, &(struct compile_sum){.site = site});
   return id && *id ? pool_item(&ledger.compile_sums, *id, sizeof(struct compile_sum)) : NULL;
}

static bool
note_keep(struct compile_sum *sum, struct compile_keep keep)
{
   if (++sum->keeps > COMPILE_KEEPS_LISTED)
      return true;
   keep.earlier = sum->last_keep;
   return (sum->last_keep = ledger_add(&ledger.compile_keeps, &keep));
}

bool
compile_sums_add(uint32_t id, const struct compile *compile)
{
   for (uint32_t next = compile->first_part; next;) {
      const struct compile_part *part = pool_item(&ledger.compile_parts, next, sizeof(*part));
      const struct compile_row at_peak = ledger_row_at_peak(compile, part);
      next = part->next;
      if (!at_peak.blocks && !part->blocks)
         continue;

      struct compile_sum *sum = sum_of(part->site);
      if (!sum)
         return false;
      sum->at_peaks.bytes += at_peak.bytes;
      sum->at_peaks.blocks += at_peak.blocks;
      sum->kept.bytes += part->bytes;
      sum->kept.blocks += part->blocks;
      const uint64_t kept_at_peak = at_peak.bytes < part->bytes ? at_peak.bytes : part->bytes;
      if (part->blocks && !note_keep(sum, (struct compile_keep){kept_at_peak, part->bytes, id, 0}))
         return false;
   }
   return true;
}
