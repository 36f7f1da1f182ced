/* The heap as nodes and edges, and the steps of holders.h over them. */
#ifndef IRMEM_RECORDER_HOLDERS_NODES_H
#define IRMEM_RECORDER_HOLDERS_NODES_H

#include "recorder/holders/holders.h"

/* An edge is twice a node's id, plus this if the pointer is to the node's start. */
enum {
   EDGE_TO_START = 1
};

static inline struct node *
nodes_get(const struct holders *holders, uint32_t id)
{
   return &holders->nodes.items[id];
}

/* NULL if it was made in no call that irmem follows. */
static inline const struct block_origin *
nodes_origin(const struct node *node)
{
   return node->origin ? &origins.all.items[node->origin - 1] : NULL;
}

static inline uint32_t
nodes_made_for(const struct node *node)
{
   return node->origin ? nodes_origin(node)->handle : 0;
}

/* nodes.c. The inside of IR is most of the heap and seldom leads out, so it is read only on demand.
 */
void nodes_make(struct holders *holders);
void nodes_read_edges(struct holders *holders, uint32_t id, bool with_ir);

/* For those that are small or have an origin. Nearly all will be needed, and to read them is
 * quickest in the order of their addresses. */
void nodes_read_likely_edges(struct holders *holders);

/* The edge for a pointer into a block, or 0. An instance of IR can be freed only by its root, and
 * the heap is full of stale pointers to its inside, which would hide most leaked copies. */
uint32_t nodes_edge_to(const struct holders *holders, uint32_t block, uintptr_t address);

struct outside_pointer {
   uint32_t edge, module; /* the module whose globals have it, or 0 */
};
typedef VECTOR(struct outside_pointer) outside_pointers;

void nodes_read_outside(struct holders *holders, outside_pointers *pointers, bool only_globals);

/* starts.c: adds a root for each object, and marks its start. */
void starts_find(struct holders *holders);
uint32_t starts_add_root(struct holders *holders, struct root root);

/* lost.c: sets `is_lost`, unless memory that could not be read may point to those nodes. Returns
 * whether it has. */
bool lost_find(struct holders *holders, struct pointer_scan roots);

/* spread.c. Where leaks are known, the threads need not be read. */
void spread_from_roots(struct holders *holders);

#endif
