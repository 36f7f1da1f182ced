/* The `totals` record, and the `rare_totals` records that follow it in a run with very many sites.
 *
 * A path is common if the stacks that go through it make up some part of the run's allocations or
 * bytes. A rare site keeps the common part of its path and its maker's frames, and loses those
 * between. So the sums for each allocating function and each common call stay exact.
 */
#include "ledger/records.h"

#include "base/system.h"

enum {
   COMMON_PART = 4096,
   CELLS = 4,
};

struct rare_sum {
   uint32_t stack;
   uint64_t cells[CELLS];
};

/* Scratch memory, in one mapping. */
struct folding {
   struct rare_sum *sums; /* of one record */
   float *weights;        /* by stack */
   uint32_t *common;      /* by stack: its innermost caller that is common, or itself */
   uint32_t *sum_of;      /* by stack: its place in `sums`, from 1 */
   uint32_t *first_rare;  /* by maker: a site */
   uint32_t *next_rare;   /* by site */
};

static const struct stack *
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
      if (site->stack <= ledger->stacks.count)
         folding->weights[site->stack] +=
            (float)account->allocations / (float)run.allocations +
            (float)account->allocated_bytes / (float)run.allocated_bytes;
   }
   for (uint32_t id = ledger->stacks.count; id; id--)
      folding->weights[caller_of(ledger, id)] += folding->weights[id];
   for (uint32_t id = 1; id <= ledger->stacks.count; id++)
      folding->common[id] =
         folding->weights[id] * COMMON_PART >= 1 ? id : folding->common[caller_of(ledger, id)];
}

static uint32_t
outside_maker(const struct ledger *ledger, const struct site *site)
{
   uint32_t stack = site->stack;

   for (int i = 0; i < LEDGER_MAKER_FRAMES; i++)
      stack = caller_of(ledger, stack);
   return stack;
}

static bool
has_gap(const struct ledger *ledger, const struct folding *folding, const struct site *site)
{
   const uint32_t outside = outside_maker(ledger, site);
   return folding->common[outside] != outside;
}

static void
list_rare_sites(struct records *records, struct folding *folding)
{
   const struct ledger *ledger = records->ledger;

   for (uint32_t id = 1; id <= ledger->accounts.count; id++) {
      const struct account *account = ledger_get(ledger, accounts, id);
      const struct site *site = ledger_get(ledger, sites, id);
      const uint32_t outside = outside_maker(ledger, site);
      if (!account->allocations || records_have_site(records, id))
         continue;

      if (!outside || account->maker > ledger->makers.count) {
         records_ask_for_site(records, id);
      } else {
         records_ask_for_stack(records, folding->common[outside]);
         folding->next_rare[id] = folding->first_rare[account->maker];
         folding->first_rare[account->maker] = id;
      }
   }
}

static void
put_cells(uint32_t id, const uint64_t cells[CELLS])
{
   int64_t row[1 + CELLS] = {id};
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
   const struct site *first = ledger_get(ledger, sites, *link);
   uint32_t count = 0;

   while (*link) {
      const struct site *site = ledger_get(ledger, sites, *link);
      const struct account *account = ledger_get(ledger, accounts, *link);
      if (site->region != first->region || site->thread != first->thread ||
          has_gap(ledger, folding, site) != has_gap(ledger, folding, first)) {
         link = &folding->next_rare[*link];
         continue;
      }

      const uint32_t stack = folding->common[outside_maker(ledger, site)];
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
   const struct site *site = ledger_get(ledger, sites, *list);
   const uint32_t count = sum_rare_sites(ledger, folding, list);

   json_begin_record(records->output, "rare_totals");
   json_open("frames", '[');
   for (uint32_t i = 0, stack = site->stack; i < LEDGER_MAKER_FRAMES;
        i++, stack = caller_of(ledger, stack))
      json_number(NULL, stack_at(ledger, stack)->frame);
   json_close(']');
   if (has_gap(ledger, folding, site))
      json_flag("gap", true);
   if (site->region)
      json_number("region", site->region);
   json_number("thread", site->thread);
   json_open("rows", '[');
   for (const struct rare_sum *sum = folding->sums; sum < folding->sums + count; sum++) {
      put_cells(sum->stack, sum->cells);
      folding->sum_of[sum->stack] = 0;
   }
   json_close(']');
   json_end_record();
}

static void
put_site_totals(const struct records *records, const char *key, bool carved)
{
   json_open(key, '[');
   for (uint32_t id = 1; id <= records->ledger->accounts.count; id++) {
      if (!records_have_site(records, id))
         continue;
      const struct account *account = ledger_get(records->ledger, accounts, id);
      const struct site *site = ledger_get(records->ledger, sites, id);
      if (account->allocations && (site->kind == SITE_CARVED) == carved)
         put_cells(id, (uint64_t[]){account->allocations, account->allocated_bytes,
                                    account->temporary, account->small_steps});
   }
   json_close(']');
}

static void
write_record(struct records *records, void (*put_more)(void))
{
   records_write_definitions(records);
   json_begin_record(records->output, "totals");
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
   const size_t size = sites * sizeof(struct rare_sum) +
                       (3 * stacks + ledger->makers.count + 1 + sites) * sizeof(uint32_t);
   struct folding folding = {.sums =
                                ledger->sites.count > RECORDS_MOST_SITES ? system_map(size) : NULL};

   if (!folding.sums) {
      for (uint32_t id = 1; id < sites; id++)
         records_ask_for_site(records, id);
      write_record(records, put_more);
      return;
   }

   folding.weights = (float *)(folding.sums + sites);
   folding.common = (uint32_t *)(folding.weights + stacks);
   folding.sum_of = folding.common + stacks;
   folding.next_rare = folding.sum_of + stacks;
   folding.first_rare = folding.next_rare + sites;
   find_common_paths(ledger, &folding);
   list_rare_sites(records, &folding);
   write_record(records, put_more);
   for (uint32_t maker = 0; maker <= ledger->makers.count; maker++) {
      while (folding.first_rare[maker])
         write_rare_record(records, &folding, &folding.first_rare[maker]);
   }
   system_unmap(folding.sums, size);
}
