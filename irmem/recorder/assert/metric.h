/* Measures a subject. All threads must be stopped. */
#ifndef IRMEM_RECORDER_ASSERT_METRIC_H
#define IRMEM_RECORDER_ASSERT_METRIC_H

#include "recorder/assert/subject.h"
#include "recorder/census/rows.h"

enum metric_span {
   METRIC_LIVE,
   METRIC_PEAK,
   METRIC_TOTAL
};

struct asserted_metric {
   enum metric_span span;
   bool in_bytes;
   const char *type; /* NULL for everything */
};

/* Returns the value, and sums the objects that make it up into `rows`. `type_was_seen` tells a true
 * zero from a misspelt name. */
uint64_t metric_measure(const struct asserted_metric *metric, const struct subject *subject,
                        struct graph *graph, struct rows *rows, bool *type_was_seen);

#endif
