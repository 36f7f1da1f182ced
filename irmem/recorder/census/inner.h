/* The objects inside containers: linear buffers and gc slabs. */
#ifndef IRMEM_RECORDER_CENSUS_INNER_H
#define IRMEM_RECORDER_CENSUS_INNER_H

#include "recorder/census/graph.h"

/* Makes a block a container. Its objects must be added next, by rising address, between `control`
 * and `top`, which are offsets from the block's start. */
void inner_add_container(struct graph *graph, uint32_t block, enum container_kind kind,
                         size_t control, size_t top);

/* NULL if the object does not fit there. It starts with its container's site. */
struct object *inner_add(struct graph *graph, uintptr_t start, size_t size, size_t payload);

/* Takes back the last container, with its objects. */
void inner_drop_container(struct graph *graph);

/* Replaces the plain nodes of the containers from `first` on with a bundle for each type. Most of a
 * large heap is such nodes, and nothing more is asked of them than their sum. This changes the ids
 * of the other objects in those containers. */
void inner_bundle(struct graph *graph, size_t first);

#endif
