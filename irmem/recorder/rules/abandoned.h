/* What the rule `abandoned` needs of the census after a compile. */
#ifndef IRMEM_RECORDER_RULES_ABANDONED_H
#define IRMEM_RECORDER_RULES_ABANDONED_H

#include "recorder/census/graph.h"

/* For the graph of a span, once it is judged: whether its IR seems to have so much abandoned in it
 * that a whole census should read it, and not its summary. Only some graphs are searched until one
 * does. */
bool abandoned_is_likely(struct graph *graph);

#endif
