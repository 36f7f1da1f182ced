/* Makes the summaries of recorder/census/summaries.h from a graph that the rules have judged. */
#ifndef IRMEM_RECORDER_LOOKS_SUMMARIZE_H
#define IRMEM_RECORDER_LOOKS_SUMMARIZE_H

#include "recorder/rules/check.h"

/* Whether the graph's trees are likely to be there still for a later census. */
bool summarize_is_worthwhile(const struct graph *graph);

/* For each tree of a unit's IR that was at rest, and for the builtin function library. `log` has
 * all that the rules have claimed. */
void summarize_trees(const struct graph *graph, const struct claim_log *log);

#endif
