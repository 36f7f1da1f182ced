/* The compiles of a profile, taken together. */
#ifndef IRMEM_READER_MODEL_COMPILES_H
#define IRMEM_READER_MODEL_COMPILES_H

#include "reader/model/profile.h"

/* The rows of one compile at its own peak or, for NULL, of each one that has rows. The result is
 * none of the profile's snapshots. */
const struct snapshot *compiles_snapshot(const void *context, const struct profile *profile,
                                         const struct compile *only);

/* Every compile, the largest peak first, and then NULL. */
const struct compile **compiles_by_peak(const void *context, const struct profile *profile);

/* Vulkan names a pipeline only after its compile, so a compile without a label takes that of what
 * its shaders went into. */
void compiles_borrow_labels(struct profile *profile);

/* Sets the profile's job_phases. A job's stack does not reach back to the call that queued it. */
void compiles_find_job_phases(struct profile *profile);

#endif
