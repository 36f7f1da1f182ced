/* IRMEM_COUNT's counters, summed by name, and within a name by region and by line. */
#ifndef IRMEM_REPORT_COUNTERS_H
#define IRMEM_REPORT_COUNTERS_H

#include "model/profile.h"

struct counter_sums {
   struct counter_sum *items; /* by label */
   uint32_t count;
};

struct counter_sum {
   const char *label; /* a name, "outer region > inner region", or "file:line" */
   uint64_t calls;
   int64_t sum;
   struct counter_sums regions, lines; /* of a name */
};

struct counter_sums counters_by_name(const void *context, const struct profile *profile);

#endif
