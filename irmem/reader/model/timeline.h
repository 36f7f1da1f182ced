/* The heap over the whole run, as the ledger sampled it. */
#ifndef IRMEM_READER_MODEL_TIMELINE_H
#define IRMEM_READER_MODEL_TIMELINE_H

#include <stdint.h>

struct timeline_point {
   uint64_t allocations, allocated_bytes, milliseconds; /* the run up to here */
   uint64_t heap_bytes;
   uint64_t low, high; /* bounds of the heap since the point before */

   /* In the order of the timeline's types. What they leave of heap_bytes is of other types. */
   uint64_t *type_bytes;
};

/* It has no points in a Massif file, in a sum and in version 1. Snapshots are then all there is. */
struct timeline {
   uint32_t *types; /* the profile's ids, each once */
   struct timeline_point *points;
   uint32_t type_count, point_count;
};

#endif
