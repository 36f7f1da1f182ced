/* Who holds each block of a whole census.
 *
 * The roots are the application's objects, each module's globals, and the threads. Pointers alone
 * cannot say which of them a block belongs to, since lists and tables lead nearly everywhere. So
 * they are weighed with each block's origin, in this order:
 *
 * 1. An object holds what was made for it, as far as it reaches that through such blocks.
 * 2. Contexts, devices and each module's globals are the keepers of all else that they reach.
 * 3. An object also holds what it reaches beyond that, but for what is plainly the keeper's. It
 *    shares a block with objects of other kinds that reach it, and with a keeper that has an entry
 *    for it.
 * 4. The threads hold what is left and they reach.
 *
 * A ralloc tree is freed as a whole, and so is one node here.
 */
#ifndef IRMEM_RECORDER_HOLDERS_HOLDERS_H
#define IRMEM_RECORDER_HOLDERS_HOLDERS_H

#include "recorder/api/origins.h"
#include "recorder/census/pointers.h"
#include "recorder/holders/needs.h"
#include "shared/holder_class.h"

/* What rows are filed under. Its id holds for the whole run. */
struct holder_entry {
   const char *name;
   enum holder_class class;
   uint32_t module; /* of globals */
};

extern struct pool holders_all;

static inline const struct holder_entry *
holders_get(uint32_t id)
{
   return pool_item(&holders_all, id, sizeof(struct holder_entry));
}

/* One object, one module's globals, or the threads. */
struct root {
   enum object_kind kind;
   struct handle *handle; /* NULL for a resource, and for what is no object */
   uint32_t module;
   uint32_t made_by; /* the stack of the application's call, or 0 */
};

struct node {
   uint32_t top;    /* the tree's first block */
   uint32_t origin; /* its place in origins.all, from 1, or 0 */
   uint32_t object; /* the root of the object that it was made for, or else of the nearest */
   uint32_t keeper; /* a root that is no such object, and reaches it */
   uint32_t kinds;  /* a bit for each kind of object that holds it */
   uint32_t via;    /* the node before it on the way from its root, or 0 */
   uint32_t first_edge, edge_count; /* see nodes.h */
   uint64_t bytes : 40;
   bool is_own : 1;         /* by step 1 */
   bool is_start : 1;       /* it is the object itself */
   bool is_firmly_kept : 1; /* the keeper reaches it by pointers to the starts of blocks alone */
   bool is_batched : 1; /* the keeper reaches it through the calls that a context has yet to run */
   bool is_shared_with_keeper : 1;
   bool is_lost : 1, has_edges : 1, has_unread_ir : 1;
   uint16_t holder;
};

/* Item 0 of `nodes` and `roots` stands for none. */
struct holders {
   struct graph *graph;
   VECTOR(struct node) nodes;
   VECTOR(struct root) roots;
   id_list node_ids;            /* by object */
   VECTOR(uint16_t) of_objects; /* likewise, their holders */
   id_list edges;
   struct needs needs;
   bool is_partial;  /* some memory outside the heap was not read */
   bool lacks_edges; /* some block could not be read */
   bool knows_leaks; /* `is_lost` is set for the nodes that nothing reaches */
};

/* `leak_roots` has the settings for the roots of a search for leaks, or is NULL. `is_last` if the
 * process is ending. */
void holders_find(struct holders *holders, struct graph *graph,
                  const struct pointer_scan *leak_roots, bool is_last);
void holders_free(struct holders *holders);

static inline struct node *
holders_node_of(const struct holders *holders, const struct object *object)
{
   return &holders->nodes.items[holders->node_ids.items[graph_id(holders->graph, object)]];
}

/* The root that holds a node alone or, among objects of one kind, first. 0 if it is shared. */
uint32_t holders_root_of(const struct node *node);

/* The module of the executable. */
uint32_t holders_program_module(void);

/* The holder that stands for all objects of a kind. */
uint16_t holders_of_kind(enum object_kind kind);

/* The sites of the nearest blocks that hold an object, each from other code than the one before. */
void holders_find_path(const struct holders *holders, const struct object *object,
                       uint32_t sites[HOLDING_PATH_LIMIT]);

/* To how many of the application's objects a block points: 0, 1, or 2 for more. */
unsigned holders_count_targets(const struct holders *holders, const struct object *block);

#endif
