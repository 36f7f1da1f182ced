/* The memory outside the heap that can hold pointers into it: data segments, stacks, thread-local
 * storage and whatever the program has mapped itself, but never a device's. */
#ifndef IRMEM_RECORDER_CENSUS_ROOTS_H
#define IRMEM_RECORDER_CENSUS_ROOTS_H

#include "recorder/census/graph.h"

struct roots {
   /* Gets copies of the memory, piece by piece. */
   void (*scan)(struct roots *roots, const uintptr_t *words, size_t count);

   /* Of the calling thread's stack, only what is above this counts. */
   uintptr_t stack_top;
   /* In a forked child that has made no child of its own, only a page that it has written to can
    * point to what it has allocated. */
   bool only_exclusive_pages;

   bool in_allocator; /* the piece is from malloc's own variables */
   bool read_any;
};

/* Goes through all of it, but for the blocks of a whole graph and irmem's own memory. */
void roots_scan_all(struct roots *roots, const struct graph *graph);

/* The same for a block, which can have pages that are untouched or unreadable. */
void roots_scan_block(struct roots *roots, const struct object *block);

#endif
