#include "recorder/rules/rising.h"

#include "recorder/api/spans.h"
#include "recorder/heap/mapped.h"
#include "recorder/heap/threads.h"

enum {
   MOST_SAMPLES = 8,
   FEWEST_SAMPLES = MOST_SAMPLES / 2,
};

/* Caches fill during the first cycles, so a short run would show them as growth. */
static const struct {
   const char *name;
   unsigned first_step;
} kinds[CYCLE_KINDS] = {{"context", 2}, {"compile", 16}, {"frame", 32}};

typedef VECTOR(float) sample; /* by site group */

PER_RUN static struct series {
   sample samples[MOST_SAMPLES];
   unsigned count, doublings;
} all[CYCLE_KINDS];

PER_RUN unsigned rising_samples;

const char *
rising_cycle_name(enum cycle cycle)
{
   return kinds[cycle].name;
}

uint64_t
rising_cycle_count(enum cycle cycle)
{
   return cycle == CYCLE_CONTEXT   ? spans_counts.contexts
          : cycle == CYCLE_COMPILE ? spans_counts.compiles
                                   : spans_counts.frames;
}

static bool
take_sample(sample *taken)
{
   threads_stop();
   const bool had_memory = vector_reserve(taken, (size_t)ledger.site_groups.count + 1);
   taken->count = had_memory ? ledger.site_groups.count + 1 : 0;
   for (uint32_t site_group = 1; site_group < taken->count; site_group++)
      taken->items[site_group] = (float)site_groups_get(site_group)->bytes;
   for (uint32_t id = 1; had_memory && id <= ledger.mapped.count; id++)
      taken->items[tables_account(mapped_account(id)->site)->site_group] +=
         (float)mapped_account(id)->bytes;
   threads_resume();

   unsigned objects = 0;
   for (enum handle_kind kind = 0; kind < HANDLE_KINDS; kind++)
      objects += handles_alive[kind];
   if (had_memory)
      taken->items[RISING_OBJECTS] = (float)objects;
   return had_memory;
}

static void
thin_out(struct series *series)
{
   for (unsigned i = 0; i < FEWEST_SAMPLES; i++) {
      const sample dropped = series->samples[i];
      series->samples[i] = series->samples[2 * i + 1];
      series->samples[2 * i + 1] = dropped;
   }
   series->count = FEWEST_SAMPLES;
   series->doublings++;
}

bool
rising_sample_if_due(void)
{
   for (enum cycle cycle = 0; cycle < CYCLE_KINDS; cycle++) {
      struct series *series = &all[cycle];
      const uint64_t step = (uint64_t)kinds[cycle].first_step << series->doublings;
      if (rising_cycle_count(cycle) < (series->count + 1) * step)
         continue;
      if (!take_sample(&series->samples[series->count]))
         return false;
      rising_samples++;
      if (++series->count == MOST_SAMPLES)
         thin_out(series);
   }
   return true;
}

bool
rising_is_known(void)
{
   return all[CYCLE_CONTEXT].count >= FEWEST_SAMPLES ||
          all[CYCLE_COMPILE].count >= FEWEST_SAMPLES || all[CYCLE_FRAME].count >= FEWEST_SAMPLES;
}

static float
value_after(const struct series *series, unsigned quarters, uint32_t site)
{
   const sample *taken = &series->samples[(series->count * quarters + 2) / 4 - 1];
   const uint32_t site_group = site ? tables_account(site)->site_group : RISING_OBJECTS;

   return site_group < taken->count ? taken->items[site_group] : 0;
}

/* A cache that fills has slowed down: its last half adds far less than its second quarter did. An
 * array that doubles does so once in each doubling of the run, and can be flat in either late
 * quarter. */
static bool
rises(const struct series *series, uint32_t site)
{
   const float first = value_after(series, 1, site), half = value_after(series, 2, site);
   const float third = value_after(series, 3, site), last = value_after(series, 4, site);

   return half > first && third >= half && 2 * (last - half) >= half - first &&
          (last > third || (site && last == third && tables_account(site)->blocks == 1));
}

unsigned
rising_cycles_of(uint32_t site, uint64_t *before)
{
   unsigned cycles = 0;

   *before = UINT64_MAX;
   for (enum cycle cycle = 0; cycle < CYCLE_KINDS; cycle++) {
      if (all[cycle].count < FEWEST_SAMPLES || !rises(&all[cycle], site))
         continue;
      const uint64_t first = (uint64_t)value_after(&all[cycle], 1, site);
      *before = first < *before ? first : *before;
      cycles |= 1u << cycle;
   }
   return cycles;
}
