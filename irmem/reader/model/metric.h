/* What --metric measures in place of live bytes. */
#ifndef IRMEM_READER_MODEL_METRIC_H
#define IRMEM_READER_MODEL_METRIC_H

#include "reader/model/profile.h"

/* As --metric spells them. */
extern const char *const metric_names[METRIC_COUNT];

/* Why the profile has no such figures, or NULL if it has. */
const char *metric_refusal(const struct profile *profile, enum metric metric);

/* The run's totals as a snapshot, whose "bytes" are of that metric. It has no types or owners, and
 * is none of the profile's snapshots. */
const struct snapshot *metric_snapshot(const void *context, const struct profile *profile,
                                       enum metric metric);

#endif
