/* Unwinds with all of the registers, for the few stacks on which some frame has no simple rule. */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_GENERAL_H
#define IRMEM_RECORDER_STACKS_UNWIND_GENERAL_H

#include "recorder/stacks/unwind/trace.h"
#include "recorder/stacks/unwind/window.h"

/* The rows that a thread has needed so far. */
struct row_cache {
   VECTOR(struct cfi_row) rows;
   struct map ids;
};

/* Each fills an empty trace with addresses alone, from the frame that returns to `first_ip`
 * outwards. The address 0 stands for a cut. */
void unwind_general(struct trace *trace, uintptr_t first_ip, struct row_cache *cache,
                    struct own_stack *own);

/* This one trusts the tables, and crashes if they are wrong. */
void unwind_with_libgcc(struct trace *trace, uintptr_t first_ip);

#endif
