/* The `totals` record, and the `rare_totals` records that follow it in a run with very many sites.
 *
 * A path is common if the stacks that go through it make up some part of the run's allocations or
 * bytes. A rare site keeps the common part of its path and its site group's frames, and loses those
 * between. So the sums for each common call stay exact, and so do those for each allocating
 * function, but for the least of site groups: they keep only enough frames to get out of an
 * allocator.
 */
#include "shared/ledger/records.h"

#include "shared/base/system.h"

#include <string.h>

enum {
   COMMON_PART = 2048,
   LEAST_PART = 16384,
   FEWEST_FRAMES = 3,
   LISTS = 1 << 16,
   CELLS = 4,
};

struct rare_sum {
   uint32_t stack;
   uint64_t cells[CELLS];
};

/* Scratch memory, in one mapping. */
struct folding {
   struct rare_sum *sums; /* of one record */
   union path {
      float weight;    /* at first */
      uint32_t common; /* then: its innermost caller that is common, or itself */
   } * paths;          /* by stack */
   uint32_t *sum_of;   /* by stack: its place in `sums`, from 1 */
   float *site_group_weights;
   uint32_t *first_rare; /* by a hash of the frames that they keep: a site */
   uint32_t *next_rare;  /* by site */
};

static const struct ledger_stack *
stack_at(const struct ledger *ledger, uint32_t id)
{
   return ledger_get(ledger, stacks, id);
}

/* A caller has a lower id, unless the program has written over the ledger. */
static uint32_t
caller_of(const struct ledger *ledger, uint32_t id)
{
   return stack_at(ledger, id)->caller < id ? stack_at(ledger, id)->caller : 0;
}

static void
find_common_paths(const struct ledger *ledger, struct folding *folding)
{
   const struct ledger_moment run = records_now(ledger);

   for (uint32_t id = 1; id <= ledger->accounts.count; id++) {
      const struct account *account = ledger_get(ledger, accounts, id);
      const struct site *site = ledger_get(ledger, sites, id);
      const float weight = (float)account->allocations / (float)run.allocations +
                           (float)account->allocated_bytes / (float)run.allocated_bytes;
      if (site->stack <= ledger->stacks.count && account->site_group <= ledger->site_groups.count) {
         folding->paths[site->stack].weight += weight;
         folding->site_group_weights[account->site_group] += weight;
      }
   }
   for (uint32_t id = ledger->stacks.count; id; id--)
      folding->paths[caller_of(ledger, id)].weight += folding->paths[id].weight;
   folding->paths[0].common = 0;
   for (uint32_t id = 1; id <= ledger->stacks.count; id++)
      folding->paths[id].common = folding->paths[id].weight * COMMON_PART >= 1
                                     ? id
                                     : folding->paths[caller_of(ledger, id)].common;
}

/* What a rare site keeps. Those for which all of `kind` is the same share a record. */
struct folded {
   struct {
      uint32_t frames[LEDGER_SITE_GROUP_FRAMES], frame_count; /* innermost first */
      uint32_t has_gap, region, thread;
   } kind;
   uint32_t outside; /* the caller of those frames */
};

static struct folded
fold(const struct ledger *ledger, const struct folding *folding, uint32_t id)
{
   const struct site *site = ledger_get(ledger, sites, id);
   const uint32_t site_group =
      ((const struct account *)ledger_get(ledger, accounts, id))->site_group;
   const bool is_least = site_group > ledger->site_groups.count ||
                         folding->site_group_weights[site_group] * LEAST_PART < 1;
   struct folded folded = {{.region = site->region, .thread = site->thread}, site->stack};

   while (folded.kind.frame_count < (is_least ? FEWEST_FRAMES : LEDGER_SITE_GROUP_FRAMES)) {
      folded.kind.frames[folded.kind.frame_count++] = stack_at(ledger, folded.outside)->frame;
      folded.outside = caller_of(ledger, folded.outside);
   }
   folded.kind.has_gap = folding->paths[folded.outside].common != folded.outside;
   return folded;
}

static void
list_rare_sites(struct records *records, struct folding *folding)
{
   const struct ledger *ledger = records->ledger;

   for (uint32_t id = ledger->accounts.count; id; id--) {
      const struct account *account = ledger_get(ledger, accounts, id);
      const struct site *site = ledger_get(ledger, sites, id);
      if (!account->allocations || records_have_site(records, id))
         continue;

      const struct folded folded = fold(ledger, folding, id);
      if (!folded.outside || site->kind == SITE_CARVED) {
         records_ask_for_site(records, id);
      } else {
         uint32_t *first =
            &folding->first_rare[hash_bytes(HASH_BYTES_START, &folded.kind, sizeof(folded.kind)) %
                                 LISTS];
         records_ask_for_stack(records, folding->paths[folded.outside].common);
         folding->next_rare[id] = *first;
         *first = id;
      }
   }
}

static void
put_cells(int64_t step, const uint64_t cells[CELLS])
{
   int64_t row[1 + CELLS] = {step};
   size_t count = 0;

   for (size_t i = 0; i < CELLS; i++) {
      row[1 + i] = (int64_t)cells[i];
      count = i < 2 || cells[i] ? i + 2 : count;
   }
   json_numbers(row, count);
}

/* Takes the sites that can share a record with the first off the list. Returns how many sums they
 * make. */
static uint32_t
sum_rare_sites(const struct ledger *ledger, struct folding *folding, uint32_t *link)
{
   const struct folded first = fold(ledger, folding, *link);
   uint32_t count = 0;

   while (*link) {
      const struct folded folded = fold(ledger, folding, *link);
      const struct account *account = ledger_get(ledger, accounts, *link);
      if (memcmp(&folded.kind, &first.kind, sizeof(first.kind)) != 0) {
         link = &folding->next_rare[*link];
         continue;
      }

      const uint32_t stack = folding->paths[folded.outside].common;
      if (!folding->sum_of[stack]) {
         folding->sums[count] = (struct rare_sum){.stack = stack};
         folding->sum_of[stack] = ++count;
      }
      uint64_t *cells = folding->sums[folding->sum_of[stack] - 1].cells;
      cells[0] += account->allocations;
      cells[1] += account->allocated_bytes;
      cells[2] += account->temporary;
      cells[3] += account->small_steps;
      *link = folding->next_rare[*link];
   }
   return count;
}

static void
write_rare_record(const struct records *records, struct folding *folding, uint32_t *list)
{
   const struct ledger *ledger = records->ledger;
   const struct folded first = fold(ledger, folding, *list);
   const uint32_t count = sum_rare_sites(ledger, folding, list);
   uint32_t last_stack = 0;

   records_begin_relative(records->output, "rare_totals");
   json_open("frames", '[');
   for (uint32_t i = 0; i < first.kind.frame_count; i++)
      json_number(NULL, first.kind.frames[i]);
   json_close(']');
   if (first.kind.has_gap)
      json_flag("gap", true);
   if (first.kind.region)
      json_number("region", first.kind.region);
   json_number("thread", first.kind.thread);
   json_open("rows", '[');
   for (const struct rare_sum *sum = folding->sums; sum < folding->sums + count; sum++) {
      put_cells(records_step(&last_stack, sum->stack), sum->cells);
      folding->sum_of[sum->stack] = 0;
   }
   json_close(']');
   json_end_record();
}

static void
put_site_totals(const struct records *records, const char *key, bool carved)
{
   uint32_t last_site = 0;

   json_open(key, '[');
   for (uint32_t id = 1; id <= records->ledger->accounts.count; id++) {
      if (!records_have_site(records, id))
         continue;
      const struct account *account = ledger_get(records->ledger, accounts, id);
      const struct site *site = ledger_get(records->ledger, sites, id);
      if (account->allocations && (site->kind == SITE_CARVED) == carved)
         put_cells(records_step(&last_site, id),
                   (uint64_t[]){account->allocations, account->allocated_bytes, account->temporary,
                                account->small_steps});
   }
   json_close(']');
}

static void
write_record(struct records *records, void (*put_more)(void))
{
   records_write_definitions(records);
   records_begin_relative(records->output, "totals");
   put_site_totals(records, "sites", false);
   put_site_totals(records, "carved", true);
   if (put_more)
      put_more();
   json_end_record();
}

void
records_write_totals(struct records *records, void (*put_more)(void))
{
   const struct ledger *ledger = records->ledger;
   const size_t stacks = ledger->stacks.count + 1, sites = ledger->sites.count + 1;
   const size_t size =
      sites * sizeof(struct rare_sum) +
      (2 * stacks + ledger->site_groups.count + 1 + sites + LISTS) * sizeof(uint32_t);
   struct folding folding = {.sums =
                                ledger->sites.count > RECORDS_MOST_SITES ? system_map(size) : NULL};

   if (!folding.sums) {
      for (uint32_t id = 1; id < sites; id++)
         records_ask_for_site(records, id);
      write_record(records, put_more);
      return;
   }

   folding.paths = (union path *)(folding.sums + sites);
   folding.sum_of = (uint32_t *)(folding.paths + stacks);
   folding.next_rare = folding.sum_of + stacks;
   folding.first_rare = folding.next_rare + sites;
   folding.site_group_weights = (float *)(folding.first_rare + LISTS);
   find_common_paths(ledger, &folding);
   list_rare_sites(records, &folding);
   write_record(records, put_more);
   for (uint32_t *list = folding.first_rare; list < folding.first_rare + LISTS; list++) {
      while (*list)
         write_rare_record(records, &folding, list);
   }
   system_unmap(folding.sums, size);
}
