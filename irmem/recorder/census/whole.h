/* Goes through all live blocks, and drops those that turn out to have been freed behind irmem's
 * back. */
#ifndef IRMEM_RECORDER_CENSUS_WHOLE_H
#define IRMEM_RECORDER_CENSUS_WHOLE_H

#include "recorder/census/graph.h"

/* By rising address. A block's first bytes are in the cache by then. All threads must be stopped.
 */
void whole_visit(void (*visit)(void *data, const struct block *block), void *data);

#endif
