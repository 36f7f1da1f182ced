#include "recorder/heap/trends.h"

#include "recorder/heap/threads.h"

enum {
   MOST_SAMPLES = 8,
   FEWEST_SAMPLES = MOST_SAMPLES / 2,
   /* In each of the last three quarters, a site has to rise by this part of their mean at least. */
   SLOWEST_PART = 3,
   MOST_BLOCKS_OF_AN_ARRAY = 4,
};

/* Caches fill during the first cycles, so a short run would show them as growth. */
static const struct {
   const char *name;
   unsigned first_step;
} kinds[CYCLE_KINDS] = {{"context", 2}, {"compile", 16}, {"frame", 32}};

/* By site. The application's objects stand in for site 0. */
typedef VECTOR(float) sample;

PER_RUN static struct series {
   sample samples[MOST_SAMPLES];
   unsigned count, doublings;
} all[CYCLE_KINDS];

PER_RUN static bool has_new_sample;

const char *
trends_cycle_name(enum cycle cycle)
{
   return kinds[cycle].name;
}

uint64_t
trends_cycle_count(enum cycle cycle)
{
   return cycle == CYCLE_CONTEXT   ? spans_counts.contexts
          : cycle == CYCLE_COMPILE ? spans_counts.compiles
                                   : spans_counts.frames;
}

static bool
take_sample(sample *taken)
{
   threads_stop();
   const bool had_memory = vector_reserve(taken, ledger.accounts.count + 1);
   taken->count = had_memory ? ledger.accounts.count + 1 : 0;
   for (uint32_t site = 1; site < taken->count; site++)
      taken->items[site] = (float)tables_account(site)->bytes;
   threads_resume();

   unsigned objects = 0;
   for (enum handle_kind kind = 0; kind < HANDLE_KINDS; kind++)
      objects += handles_alive[kind];
   if (had_memory)
      taken->items[0] = (float)objects;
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
trends_sample_if_due(void)
{
   for (enum cycle cycle = 0; cycle < CYCLE_KINDS; cycle++) {
      struct series *series = &all[cycle];
      const uint64_t step = (uint64_t)kinds[cycle].first_step << series->doublings;
      if (trends_cycle_count(cycle) < (series->count + 1) * step)
         continue;
      if (!take_sample(&series->samples[series->count]))
         return false;
      has_new_sample = true;
      if (++series->count == MOST_SAMPLES)
         thin_out(series);
   }
   return true;
}

bool
trends_are_known(enum cycle cycle)
{
   return all[cycle].count >= FEWEST_SAMPLES;
}

static unsigned
sample_at(const struct series *series, unsigned quarter)
{
   return (series->count * quarter + 2) / 4 - 1;
}

static float
value_at(const struct series *series, unsigned quarter, uint32_t site)
{
   const sample *taken = &series->samples[sample_at(series, quarter)];
   return site < taken->count ? taken->items[site] : 0;
}

static bool
rises_steadily(const struct series *series, uint32_t site)
{
   const float mean = (value_at(series, 4, site) - value_at(series, 1, site)) /
                      (float)(sample_at(series, 4) - sample_at(series, 1));

   for (unsigned quarter = 1; quarter < 4 && mean > 0; quarter++) {
      const float rise = value_at(series, quarter + 1, site) - value_at(series, quarter, site);
      const unsigned steps = sample_at(series, quarter + 1) - sample_at(series, quarter);
      if (rise * SLOWEST_PART < mean * (float)steps)
         return false;
   }
   return mean > 0;
}

/* An array that is kept and doubled stays flat for half of the run. */
static bool
keeps_doubling(const struct series *series, uint32_t site)
{
   const float first = value_at(series, 1, site), middle = value_at(series, 2, site);
   const float last = value_at(series, 4, site);

   return first > 0 && middle > first && last > middle && last > 3 * first &&
          value_at(series, 3, site) >= middle &&
          tables_account(site)->blocks <= MOST_BLOCKS_OF_AN_ARRAY &&
          (float)tables_account(site)->bytes >= last;
}

bool
trends_site_rises(enum cycle cycle, uint32_t site)
{
   return site && trends_are_known(cycle) &&
          (rises_steadily(&all[cycle], site) || keeps_doubling(&all[cycle], site));
}

bool
trends_objects_rise(enum cycle cycle)
{
   enum {
      AT_WORK_AT_ONCE = 16
   };
   return trends_are_known(cycle) &&
          value_at(&all[cycle], 4, 0) > value_at(&all[cycle], 1, 0) * 1.5f &&
          (rises_steadily(&all[cycle], 0) ||
           value_at(&all[cycle], 4, 0) > value_at(&all[cycle], 1, 0) + AT_WORK_AT_ONCE);
}

bool
trends_show_new_growth(void)
{
   uint64_t bytes = 0;

   threads_stop();
   for (enum cycle cycle = 0; has_new_sample && cycle < CYCLE_KINDS; cycle++) {
      for (uint32_t site = 1; trends_are_known(cycle) && site <= ledger.accounts.count; site++)
         bytes += trends_site_rises(cycle, site) ? tables_account(site)->bytes : 0;
   }
   has_new_sample = false;
   threads_resume();
   return bytes >= TRENDS_SMALLEST_GROWTH;
}
