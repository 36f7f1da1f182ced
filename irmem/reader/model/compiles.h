/* The compiles of a profile, taken together. */
#ifndef IRMEM_READER_MODEL_COMPILES_H
#define IRMEM_READER_MODEL_COMPILES_H

#include "reader/model/profile.h"

/* The rows of one compile at its own peak or, for NULL, of each one that has rows. The result is
 * none of the profile's snapshots. */
const struct snapshot *compiles_snapshot(const void *context, const struct profile *profile,
                                         const struct compile *only);

/* Rows of the profile's compile_sums as a snapshot, which is no moment of the heap. */
const struct snapshot *compiles_sum(const void *context, const struct row_list *rows);

uint64_t compile_figure(const struct compile *compile, enum compile_figure figure);

/* Whether both are the same call, or jobs of the same call. */
bool compiles_are_alike(const struct compile *a, const struct compile *b);

/* How many were looked at for what they had abandoned. */
uint32_t compiles_looked_at(const struct profile *profile);

/* How far its peak would fall if nothing were abandoned. */
uint64_t compile_avoidable_bytes(const struct compile *compile);

struct spread {
   uint64_t min, median, max;
};

/* Sorts the values. All are 0 if there are none. */
struct spread spread_of(uint64_t *values, uint32_t count);

/* Every compile, the largest peak first, and then NULL. */
const struct compile **compiles_by_peak(const void *context, const struct profile *profile);

/* Whether what a compile costs depends on those before it, beyond work that is done once. That is
 * so where the driver shares a shader between the programs that are alive, as radeonsi does, or
 * compiles with a library that has a state of its own, as LLVM has. */
bool compiles_depend_on_order(const struct profile *profile);

/* Vulkan names a pipeline only after its compile, so a compile without a label takes that of what
 * its shaders went into. */
void compiles_borrow_labels(struct profile *profile);

/* Sets the profile's job_phases. A job's stack does not reach back to the call that queued it. */
void compiles_find_job_phases(struct profile *profile);

#endif
