/* Spares each search of the heap from reading every block, which costs a cache miss each. When a
 * block is loaded, and in the cache anyway, it gets a bit for each thing that it could be. */
#ifndef IRMEM_RECORDER_DECODE_HINTS_H
#define IRMEM_RECORDER_DECODE_HINTS_H

#include "recorder/census/graph.h"

enum {
   HINT_VTABLE = 1 << 0,
   HINT_NEW_VTABLE = 1 << 1, /* the block has no type from it yet */
   HINT_SHADER = 1 << 2,
   HINT_PROGRAM = 1 << 3,
   HINT_SYMBOL_TABLE = 1 << 4,
   HINT_NIR_FUNCTION = 1 << 5,
   HINT_GC_CONTEXT = 1 << 6,
   HINT_LINEAR_BUFFER = 1 << 7,
   HINT_VERSION = 1 << 8,
   HINT_ACO_BUFFER = 1 << 12,
   HINT_ACO_WRITERS = 1 << 13,

   /* Objects inside containers have no hints, and count as having these. */
   HINTS_OF_INNER_OBJECTS = HINT_VTABLE | HINT_NEW_VTABLE,
   HINTS_AT_ONCE = 32,
};

struct hint_search {
   unsigned hint;
   uint32_t last, at, count;
   uint32_t ids[HINTS_AT_ONCE];
};

/* The id of the next object with the hint, or 0. */
uint32_t hints_next(const struct graph *graph, struct hint_search *search);

/* NOLINTBEGIN(bugprone-macro-parentheses): `id` is being declared. */
#define hints_foreach(graph, bit, id)                                                              \
   for (struct hint_search id##_search = {.hint = (bit)}; id##_search.hint; id##_search.hint = 0)  \
      for (uint32_t id; (id = hints_next(graph, &id##_search));)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
