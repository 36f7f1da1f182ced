#include "recorder/heap/compile_sums.h"

#include "recorder/stacks/calls.h"
#include "shared/ledger/compile_limits.h"
#include "shared/ledger/records.h"

/* For each site, its id in the table or 0. */
PER_RUN static id_list sum_ids;

/* The same by a hash of all that a site is but for the application's frames. */
PER_RUN static struct map shared_ids;

static uint32_t
add_sum(uint32_t site)
{
   return site ? ledger_add(&ledger.compile_sums, &(struct compile_sum){.site = site}) : 0;
}

/* The site that is like this one, and whose stack has a gap outside its innermost `count` frames.
 */
static uint32_t
shorten(uint32_t id, unsigned count)
{
   static uint32_t frames[CALLS_MOST_FRAMES];
   struct site site = tables_site_like(id);

   for (unsigned i = 0; i < count; i++, site.stack = tables_stack(site.stack)->caller)
      frames[i] = tables_stack(site.stack)->frame;
   site.stack = tables_intern_stack((struct ledger_stack){0, 0});
   while (site.stack && count)
      site.stack = tables_intern_stack((struct ledger_stack){site.stack, frames[--count]});
   return site.stack ? tables_intern_site(site) : 0;
}

/* An application that makes its contexts in many places gets all of the compiler's sites for each.
 * Past a limit, those that differ only outside the API's call share a sum. */
static uint32_t
find_sum(uint32_t id)
{
   const struct site *site = tables_site(id);
   const uint32_t call = id > RECORDS_MOST_SITES ? tables_api_call_of(id) : 0;
   uint64_t key =
      hash_add(tables_account(id)->site_group, (uint64_t)site->region << 32 | site->thread);
   unsigned count = 0;

   for (uint32_t stack = site->stack; call && stack != tables_stack(call)->caller;
        stack = tables_stack(stack)->caller, count++)
      key = hash_add(key, tables_stack(stack)->frame);
   if (count < LEDGER_SITE_GROUP_FRAMES)
      return add_sum(id);

   uint32_t *shared = map_at(&shared_ids, key);
   if (shared && !*shared)
      *shared = add_sum(shorten(id, count));
   return shared ? *shared : 0;
}

static struct compile_sum *
sum_of(uint32_t site)
{
   uint32_t *id = vector_reserve(&sum_ids, site + 1) ? &sum_ids.items[site] : NULL;

   if (id && !*id)
      *id = find_sum(site);
   return id && *id ? pool_item(&ledger.compile_sums, *id, sizeof(struct compile_sum)) : NULL;
}

static bool
note_keep(struct compile_sum *sum, struct ledger_keep keep)
{
   if (++sum->keeps > COMPILE_KEEPS_LISTED)
      return true;
   keep.earlier = sum->last_keep;
   return (sum->last_keep = ledger_add(&ledger.compile_keeps, &keep));
}

bool
compile_sums_add(uint32_t id, const struct ledger_compile *compile)
{
   for (uint32_t next = compile->first_part; next;) {
      const struct compile_part *part = pool_item(&ledger.compile_parts, next, sizeof(*part));
      const struct compile_row at_peak = ledger_row_at_peak(compile, part);
      next = part->next;
      if (part->why.head || (!at_peak.blocks && !part->blocks))
         continue;

      struct compile_sum *sum = sum_of(part->site);
      if (!sum)
         return false;
      sum->at_peaks.bytes += at_peak.bytes;
      sum->at_peaks.blocks += at_peak.blocks;
      sum->kept.bytes += part->bytes;
      sum->kept.blocks += part->blocks;
      const uint64_t kept_at_peak = at_peak.bytes < part->bytes ? at_peak.bytes : part->bytes;
      if (part->blocks && !note_keep(sum, (struct ledger_keep){kept_at_peak, part->bytes, id, 0}))
         return false;
   }
   return true;
}
