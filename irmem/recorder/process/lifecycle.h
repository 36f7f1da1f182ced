/* Start-up, fork and exit. */
#ifndef IRMEM_RECORDER_PROCESS_LIFECYCLE_H
#define IRMEM_RECORDER_PROCESS_LIFECYCLE_H

#include "recorder/heap/blocks.h"

/* Starts recording if the environment asks for it. With an allocator, the caller promises to report
 * all of the heap. False if it is too early in the life of the process to tell. */
bool lifecycle_start(const struct allocator *whole_heap);

/* Starts recording ralloc, with no profile, unless something is being recorded already. */
void lifecycle_start_for_assertions(void);

/* Exit has been called, and none of its handlers has run. A second call does no harm. */
void lifecycle_before_exit(void);

/* Takes the last snapshot and ends the profile, unless that has been done. */
void lifecycle_finish(void);

#endif
