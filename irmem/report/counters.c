#include "report/counters.h"

#include <string.h>

#include "model/index.h"
#include "model/memory.h"
#include "report/names.h"

/* `list` tells apart the lists that share the index. */
static struct counter_sum *
add(const void *context, struct index *index, uint64_t list, struct counter_sums *sums,
    const char *label, const struct counter *counter)
{
   uint32_t *end = index_at_text(index, label, list);
   if (!sums->items || !*end) {
      APPEND(context, sums->items, sums->count)->label = label;
      *end = sums->count;
   }
   struct counter_sum *sum = &sums->items[*end - 1];
   sum->calls += counter->calls;
   sum->sum = (int64_t)((uint64_t)sum->sum + (uint64_t)counter->sum);
   return sum;
}

static int
order_sums(const void *left, const void *right)
{
   const struct counter_sum *a = left, *b = right;
   return strverscmp(a->label, b->label);
}

struct counter_sums
counters_by_name(const void *context, const struct profile *profile)
{
   struct counter_sums names = {0};
   struct index *index = index_create(context);
   for (uint32_t i = 0; i < profile->counter_count; i++) {
      const struct counter *counter = &profile->counters[i];
      struct counter_sum *name = add(context, index, 0, &names, counter->name, counter);
      uint64_t list = 2 * (uint64_t)(name - names.items);
      add(context, index, list + 1, &name->regions, region_path(context, profile, counter->region),
          counter);
      add(context, index, list + 2, &name->lines,
          FORMAT(context, "%s:%u", counter->file, counter->line), counter);
   }
   talloc_free(index);

   SORT(names.items, names.count, order_sums);
   for (uint32_t i = 0; i < names.count; i++) {
      SORT(names.items[i].regions.items, names.items[i].regions.count, order_sums);
      SORT(names.items[i].lines.items, names.items[i].lines.count, order_sums);
   }
   return names;
}
