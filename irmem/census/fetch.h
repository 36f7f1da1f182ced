/* Asks for memory before it is needed. A large heap fits no cache, and a miss takes as long as
 * passing over a hundred objects, unless many are under way at once. Nothing here changes a result.
 */
#ifndef IRMEM_CENSUS_FETCH_H
#define IRMEM_CENSUS_FETCH_H

#include "census/graph.h"

/* For a pass over all objects: one that comes later, or object 0. */
static inline const struct object *
fetch_ahead(const struct graph *graph, const struct object *object)
{
   enum {
      DISTANCE = 128
   };
   const size_t id = graph_id(graph, object) + DISTANCE;
   graph_fetch_later(object);
   return graph_object(graph, id < graph->objects.count ? id : 0);
}

/* The first fields of an object. */
static inline void
fetch_contents(const struct object *object)
{
   __builtin_prefetch((const void *)object_address(object));
   __builtin_prefetch((const void *)(object_address(object) + 63));
}

/* The same with its header. */
static inline void
fetch_block(const struct object *block)
{
   __builtin_prefetch((const void *)(uintptr_t)block->start);
   fetch_contents(block);
}

/* What a look-up of the address will read. */
static inline void
fetch_pointee(const struct graph *graph, uintptr_t address)
{
   const uint32_t id = graph_block_at_or_below(graph, address);

   __builtin_prefetch(graph_object(graph, id));
   __builtin_prefetch(&graph->families.items[id]);
}

enum {
   FETCH_NEAR = 8,
   FETCH_FAR = 16
};

/* For a pass through a queue of ids that has come to `at`: the objects and contents that are next.
 */
static inline void
fetch_queue(const struct graph *graph, const uint32_t *ids, size_t at, size_t count)
{
   if (at + FETCH_FAR < count)
      __builtin_prefetch(graph_object(graph, ids[at + FETCH_FAR]));
   if (at + FETCH_NEAR < count)
      fetch_block(graph_object(graph, ids[at + FETCH_NEAR]));
}

/* The same, for a pass that reads all of each. */
void fetch_queue_whole(const struct graph *graph, const uint32_t *ids, size_t at, size_t count);

/* The same, for a pass that also visits the first children of each. */
void fetch_queue_families(const struct graph *graph, const uint32_t *ids, size_t at, size_t count);

/* A tree's blocks lie all over the heap, and a walk would meet them one by one. So they are listed
 * once, while each block has the id of its root in `owner` and each root its tree's size in `link`.
 * This clears both. */
void fetch_list_trees(struct graph *graph);

/* Before a walk over the objects of a ralloc tree, if this is the root of one. */
void fetch_tree(const struct graph *graph, const struct object *root);

/* The same, for a walk that also reads them and follows their pointers. */
void fetch_tree_contents(const struct graph *graph, const struct object *root);

#endif
