/* Finds the rest of ralloc in a stripped Mesa. */
#ifndef IRMEM_MODEL_ALLOCATOR_RANGE_H
#define IRMEM_MODEL_ALLOCATOR_RANGE_H

#include "model/profile.h"

/* The recorder knows only the frames of ralloc that call malloc. Their wrappers, such as
 * rzalloc_size and gc_alloc_size, come from the same source file and so lie next to them. This
 * marks the nameless frames there as the allocator's too. It changes only where stacks are folded.
 */
void allocator_range_mark(struct profile *profile);

#endif
