/* growth: memory that keeps rising with the compiles, contexts or frames, and that none of the
 * application's objects needs. Its holder is the driver, a module's globals, the threads, or a
 * cache or pool that the application has made. */
#ifndef IRMEM_RECORDER_RULES_GROWTH_H
#define IRMEM_RECORDER_RULES_GROWTH_H

#include <stdbool.h>

/* Whether a census could find growth that none has been asked about yet. Needs state_lock, and
 * stops all threads. */
bool growth_wants_census(void);

#endif
