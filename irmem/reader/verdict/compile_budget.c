#include "reader/verdict/compile_budget.h"

#include <inttypes.h>
#include <stdlib.h>

#include "reader/model/compiles.h"
#include "reader/model/json_put.h"
#include "reader/model/schema.h"
#include "reader/verdict/compile_diff.h"

/* Sums repeat far better than any one moment does, unless they depend on the order. */
#define SUM_TOLERANCE_PERCENT 0.1

/* A sum of the hashes of all shaders, which is the same in any order. */
static uint64_t
hash_sources(const struct profile *profile)
{
   uint64_t sum = 0;
   for (uint32_t i = 1; i < profile->unit_count; i++) {
      const char *hash = profile->units[i].source_hash;
      sum += hash ? strtoull(hash, NULL, 16) : 1;
   }
   return sum;
}

/* Work that is done once is in the sum. It is in no compile's own figure, since the order decides
 * which one does it. */
static void
put_figure(json_t *section, const struct profile *profile, enum compile_figure figure,
           uint32_t median_rank)
{
   uint64_t *values = NEW_ARRAY(NULL, uint64_t, profile->compile_count), sum = 0;
   for (uint32_t i = 0; i < profile->compile_count; i++) {
      const struct compile *compile = &profile->compiles[i];
      const uint64_t bytes = compile_figure(compile, figure);
      const uint64_t once =
         figure == FIGURE_PEAK ? compile->once.peak_bytes : compile->once.kept_bytes;
      sum += bytes;
      values[i] = bytes - MIN(bytes, once);
   }
   const struct spread spread = spread_of(values, profile->compile_count);
   json_t *limits = put_object(section, compile_figures[figure].key);
   put_number(limits, "sum", sum);
   if (profile->compile_sums.has_sites) {
      put_number(limits, "median",
                 profile->compile_count ? values[MIN(median_rank, profile->compile_count - 1)] : 0);
      put_number(limits, "max", spread.max);
   }
   talloc_free(values);
}

static json_t *
measure(const struct profile *profile, uint32_t median_rank)
{
   char sources[sizeof("0123456789abcdef")];
   snprintf(sources, sizeof(sources), "%016" PRIx64, hash_sources(profile));
   json_t *section = json_pack("{ss}", "sources", sources);
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++)
      put_figure(section, profile, figure, median_rank);
   return section;
}

json_t *
compile_budget_measure(const struct profile *profile)
{
   return measure(profile, profile->compile_count / 2);
}

/* What a compile keeps can be next to nothing, and then one entry of a table that all compiles
 * share is a large part of it. So the limits on kept bytes are given a hundredth of the usual peak.
 */
json_t *
compile_budget_write(const struct profile *profile)
{
   /* Where the order matters, a few compiles can cross the median, and the next may be far above
    * it. */
   const bool depends_on_order = compiles_depend_on_order(profile);
   const uint32_t count = profile->compile_count;
   json_t *section = measure(profile, count / 2 + (depends_on_order ? count / 16 + 2 : 0));
   json_t *kept = json_object_get(section, compile_figures[FIGURE_KEPT].key);
   const uint64_t slack =
      get_number(json_object_get(section, compile_figures[FIGURE_PEAK].key), "median") / 100;
   const char *statistic;
   json_t *limit;
   json_object_foreach(kept, statistic, limit)
      json_integer_set(limit, json_integer_value(limit) + (json_int_t)slack);
   if (!depends_on_order)
      put_real(section, "sum_tolerance_percent", SUM_TOLERANCE_PERCENT);
   return section;
}

char *
compile_budget_validate(const void *context, json_t *section, size_t *count)
{
   const char *sources;
   double tolerance = 0;
   json_t *figures[BYTE_FIGURES] = {0};
   const char *cause =
      schema_unpack(context, section, "{s?s s?F s?o s?o !}", "sources", &sources,
                    "sum_tolerance_percent", &tolerance, compile_figures[FIGURE_PEAK].key,
                    &figures[FIGURE_PEAK], compile_figures[FIGURE_KEPT].key, &figures[FIGURE_KEPT]);
   if (cause || tolerance < 0)
      return FORMAT(context, "compiles: %s", cause ? cause : "the tolerance is negative");
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++) {
      json_int_t sum = 0, median = 0, max = 0;
      if (figures[figure])
         cause = schema_unpack(context, figures[figure], "{s?I s?I s?I !}", "sum", &sum, "median",
                               &median, "max", &max);
      if (cause || sum < 0 || median < 0 || max < 0)
         return FORMAT(context, "compiles.%s: %s", compile_figures[figure].key,
                       cause ? cause : "a limit is negative");
      *count += json_object_size(figures[figure]);
   }
   return NULL;
}

bool
compile_budget_improved(const json_t *section, const struct profile *profile)
{
   json_t *measured = compile_budget_write(profile);
   uint64_t before[BYTE_FIGURES], after[BYTE_FIGURES];
   for (enum compile_figure figure = 0; figure < BYTE_FIGURES; figure++) {
      before[figure] = get_number(json_object_get(section, compile_figures[figure].key), "sum");
      after[figure] = get_number(json_object_get(measured, compile_figures[figure].key), "sum");
   }
   json_decref(measured);
   return json_object_get(section, "sources") && compile_sums_improved(before, after);
}
