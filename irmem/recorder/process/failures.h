/* Allocations that the program asked for and did not get. */
#ifndef IRMEM_RECORDER_PROCESS_FAILURES_H
#define IRMEM_RECORDER_PROCESS_FAILURES_H

#include "recorder/stacks/calls.h"

/* Straight after the allocator has returned NULL, with errno as that left it. The first failure
 * from each stack goes into the profile at once, since the program may not live much longer. */
void failures_note(size_t size, const struct caller *caller);
void failures_note_mapping(size_t size, const struct caller *caller);

#endif
