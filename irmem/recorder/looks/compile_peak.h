/* Looks for what a compile has abandoned, while it is under way.
 *
 * Nobody knows that a high point is the peak until afterwards, so a look is taken at a new one each
 * time the compile has grown by a step. What is abandoned stays so until it is freed. The fold
 * follows those blocks from then on, and so knows which are there at the true peak.
 *
 * Looks are paid for by the run's allocations, and the largest compiles have the first claim.
 */
#ifndef IRMEM_RECORDER_LOOKS_COMPILE_PEAK_H
#define IRMEM_RECORDER_LOOKS_COMPILE_PEAK_H

#include "recorder/heap/threads.h"

/* After an allocation by a thread whose span is a compile, with no lock held. Returns how many more
 * bytes the thread can allocate before a look may be due. */
uint64_t compile_peak_poll(struct thread *thread);

#endif
