/* Finds the work that a compiler does once, on behalf of all compiles: its builtin functions, the
 * first use of a type, the growth of a global table. Whichever compile comes first pays for it, so
 * it moves from one to another when threads change their order.
 *
 * Such work is known by its code, from which only a few compiles of the run keep anything, or only
 * the first on each thread. */
#ifndef IRMEM_READER_MODEL_ONCE_H
#define IRMEM_READER_MODEL_ONCE_H

#include "reader/model/profile.h"

/* What one compile kept from one stack, and how much of that it had at its peak. */
struct compile_keep {
   uint32_t stack;
   uint32_t compile; /* its place plus 1, or 0 for more compiles than the recorder lists */
   uint64_t peak_bytes, kept_bytes;
};

/* Sets the `once` of each compile. */
void once_find(struct profile *profile, const struct compile_keep *keeps, uint32_t count);

#endif
