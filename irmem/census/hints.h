/* Spares each search of the heap from reading every block, which costs a cache miss each. When a
 * block is loaded, and in the cache anyway, it gets a bit for each thing that it could be. */
#ifndef IRMEM_CENSUS_HINTS_H
#define IRMEM_CENSUS_HINTS_H

#include "census/graph.h"

enum {
   HINT_VTABLE = 1 << 0,
   HINT_SHADER = 1 << 1,
   HINT_SYMBOL_TABLE = 1 << 2,
   HINT_CONTAINER = 1 << 3,
   HINT_NIR_FUNCTION = 1 << 4,
   HINT_PROGRAM = 1 << 5,
   HINT_VERSION = 1 << 6,
   HINT_NEW_VTABLE = 1 << 7, /* the block has no type from it yet */
   HINT_BUFFER = 1 << 8,     /* a container, but no gc slab */

   HINTS_OF_INNER_OBJECTS = HINT_VTABLE | HINT_NEW_VTABLE,
   HINTS_AT_ONCE = 32,
};

/* Also types an object of a class that is already known. Call this again if the block turns out to
 * be ralloc's. */
void hints_note(struct graph *graph, struct object *block);

/* Start with only the first two set. */
struct hinted {
   unsigned hint;
   bool seldom_reads; /* the contents of what it finds */
   uint32_t last, at, count;
   uint32_t ids[HINTS_AT_ONCE];
};

void hints_find_more(const struct graph *graph, struct hinted *hinted);

/* The id of the next object with the hint, or 0. */
static inline uint32_t
hints_next(const struct graph *graph, struct hinted *hinted)
{
   if (hinted->at == hinted->count)
      hints_find_more(graph, hinted);
   return hinted->count ? hinted->ids[hinted->at++] : 0;
}

#endif
