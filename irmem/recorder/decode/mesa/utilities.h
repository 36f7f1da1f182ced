/* What the compiler keeps beside its IR: hash tables, sets, strings, empty contexts, and the arrays
 * that belong to larger structures. */
#ifndef IRMEM_RECORDER_DECODE_MESA_UTILITIES_H
#define IRMEM_RECORDER_DECODE_MESA_UTILITIES_H

#include "recorder/census/graph.h"

/* Types ralloc's objects that have no type yet and are no names. */
void utilities_describe(struct graph *graph);

#endif
