/* A pass over all objects that concerns only some. Objects lie by address, so a branch on their
 * kind is mispredicted all the time. This picks them in batches, with no such branch. */
#ifndef IRMEM_CENSUS_SELECTION_H
#define IRMEM_CENSUS_SELECTION_H

#include "census/graph.h"

enum {
   SELECTION_SIZE = 1024
};

/* Start with all zero. */
struct selection {
   uint32_t last, count;
   uint32_t ids[SELECTION_SIZE];
};

/* Picks the next batch. False after the last. `is_wanted` should have no branch either. */
__attribute__((always_inline)) static inline bool
selection_next(struct selection *selection, const struct graph *graph,
               bool (*is_wanted)(const struct graph *graph, const struct object *object))
{
   const size_t objects = graph->objects.count;
   size_t id = selection->last, count = 0;

   while (count < SELECTION_SIZE && id + 1 < objects) {
      const struct object *object = graph_object(graph, ++id);
      graph_fetch_later(object);
      selection->ids[count] = id;
      count += is_wanted(graph, object);
   }
   selection->last = id;
   return (selection->count = count);
}

#endif
