/* The objects that compiles leave alive, by type and summed over the run. Unlike the ledger's,
 * these are counted, so a diff can tell more objects from larger ones. */
#ifndef IRMEM_RECORDER_CENSUS_KEPT_TYPES_H
#define IRMEM_RECORDER_CENSUS_KEPT_TYPES_H

#include "recorder/census/graph.h"

struct kept_type {
   uint64_t count, bytes;
};

/* By the type's id. */
extern struct kept_types {
   VECTOR(struct kept_type) all;
} kept_types;

/* Adds the graph of a compile's census. */
void kept_types_add(const struct graph *graph);

#endif
