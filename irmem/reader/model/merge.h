/* Adds up the profiles of several processes or runs. */
#ifndef IRMEM_READER_MODEL_MERGE_H
#define IRMEM_READER_MODEL_MERGE_H

#include "reader/model/profile.h"

/* Separate runs share no clock, so the sum has at most three snapshots: the sums of those that
 * were chosen, of the ledgers' peaks, and of those taken at exit. Its peak is the sum of the peaks.
 * Equal frames, stacks and rows are kept once, so its size follows the code that ran and not the
 * number of runs.
 */
struct merge;

struct merge *merge_create(const void *context);

/* `chosen` is NULL if the part has no snapshot to add. The part may be freed afterwards. Gives
 * NULL, or why it does not go with the earlier ones. */
char *merge_add(struct merge *merge, const struct profile *part, const struct snapshot *chosen);

/* Frees the merge and gives the sum, whose first snapshot adds up the chosen ones. */
struct profile *merge_finish(struct merge *merge);

#endif
