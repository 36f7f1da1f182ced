/* The live heap at one moment, as typed objects with roles, edges and owners.
 *
 * Objects form trees, in which a parent is whatever frees its children. Edges are not stored:
 * edges_trace() asks an object's type for them. A graph is whole, or holds only the blocks that
 * were pulled into it. Blocks come first, and the objects inside containers after them.
 *
 * Ids count from 1, and 0 means "none". Adding an object moves all of them, so keep ids and not
 * pointers across that. Follow the program's pointers through graph_find(), and bound every walk.
 * All threads must be stopped while a graph exists, and the caller must be inside must_attempt().
 */
#ifndef IRMEM_RECORDER_CENSUS_GRAPH_H
#define IRMEM_RECORDER_CENSUS_GRAPH_H

#include "recorder/census/block_index.h"
#include "recorder/census/object.h"
#include "recorder/census/summaries.h"
#include "recorder/census/types.h"
#include "recorder/census/units.h"
#include "recorder/heap/blocks.h"
#include "recorder/stacks/tables.h"
#include "shared/base/must.h"

enum container_kind {
   CONTAINER_LINEAR_BUFFER,
   CONTAINER_GC_SLAB,
   CONTAINER_ARENA, /* like a linear buffer, but from malloc */
   CONTAINER_KINDS
};

/* | control data | objects and holes | untouched tail |, split at `control` and `top`. */
struct container {
   uint32_t object;
   uint32_t first, count; /* its objects, by rising address */
   uint32_t control, top, used;
   uint32_t last_found; /* from `first`; a list mostly goes on with the next */
   enum container_kind kind;
};

enum owner_state {
   OWNER_PLAIN,      /* it has no IR, or is alive by design */
   OWNER_IN_FLIGHT,  /* a compile is under way */
   OWNER_UNREADABLE, /* it has IR that could not be made out; `why` says what is missing */
   OWNER_UNSURE,     /* at rest only if the compiler is; owners_settle() decides */
   OWNER_AT_REST,    /* the rules judge it */
};

/* A tree, less the trees of other owners inside it. */
struct owner {
   uint32_t root;
   uint32_t kind;   /* see types.h */
   uint32_t unit;   /* whose memory this is */
   uint32_t handle; /* the API object that it was made for, or 0 */
   enum owner_state state;
   const char *why;

   uint8_t ir;            /* the kind of IR in it, or 0 */
   bool is_ir_instance;   /* the tree is one instance of that IR, and can be cloned */
   bool is_consumed;      /* its IR has gone into its unit's parent, which no longer needs it */
   bool is_just_consumed; /* so lately that the application may be about to delete it */

   /* Copies of the same IR have the same number here. `originals` of them are needed. */
   uint64_t copy_of;
   unsigned originals;
};

struct family {
   uint32_t first_child, next_sibling;
};

struct summarized_tree {
   uint32_t root;
   const struct summary *summary;
};

struct graph;
struct span;
typedef void graph_tracer(struct graph *graph, const struct object *object, irmem_walk *walk);

struct graph {
   bool whole;
   bool uses_summaries;
   bool is_sample;       /* a few blocks, to learn their types; nothing in it is judged */
   bool has_only_trees;  /* no decoder will see it */
   bool has_holders;     /* a sample that also has what points to its blocks */
   uint32_t block_limit; /* of a sample */
   uint32_t block_count;
   VECTOR(struct object) objects;
   VECTOR(struct family) families; /* for blocks */
   VECTOR(uint16_t) hints;         /* likewise, for the decoders' own use */
   VECTOR(struct container) containers;
   VECTOR(struct owner) owners;
   VECTOR(struct census_unit) units;
   VECTOR(graph_tracer *) tracers; /* by type */
   struct block_index index;
   VECTOR(struct summarized_tree) summarized;
   struct map summarized_ids; /* from a root to its place there, from 1 */

   /* See attribution.h. */
   const struct span *span; /* if the graph has only what this left alive */
   struct map handle_ids, unit_ids;

   /* For the profile. */
   VECTOR(const char *) notes;
   id_list allocator_frames;
   char compiler[48], compiler_commit[48];
   unsigned parent_units;               /* how many are alive */
   bool has_finished_parent;            /* some parent unit has consumed its parts */
   bool shared_stacks;                  /* some objects carry their container's site */
   uint64_t heap_bytes, overhead_bytes; /* of all blocks */
};

static inline struct object *
graph_object(const struct graph *graph, uint32_t id)
{
   ASSERT(id <= graph->objects.count);
   return &graph->objects.items[id];
}

static inline uint32_t
graph_id(const struct graph *graph, const struct object *object)
{
   return object - graph->objects.items;
}

/* Object 0 has no size, type or roles, so a root's parent can be asked about like any other. */
static inline struct object *
graph_parent(const struct graph *graph, const struct object *object)
{
   return graph_object(graph, object->parent);
}

static inline bool
graph_is_inner(const struct graph *graph, const struct object *object)
{
   return graph_id(graph, object) > graph->block_count;
}

static inline struct container *
graph_container(const struct graph *graph, const struct object *object)
{
   ASSERT(object_is_container(object));
   return &graph->containers.items[object->container];
}

static inline struct owner *
graph_owner(const struct graph *graph, const struct object *object)
{
   return &graph->owners.items[object->owner];
}

static inline const struct summary *
graph_summary(const struct graph *graph, const struct object *root)
{
   ASSERT(root->marks & OBJECT_SUMMARIZED);
   return graph->summarized.items[map_get(&graph->summarized_ids, graph_id(graph, root)) - 1]
      .summary;
}

/* An object's bytes, less those of the objects inside it, and with those that it stands for. */
static inline uint64_t
graph_own_bytes(const struct graph *graph, const struct object *object)
{
   if (unlikely(object->marks & OBJECT_SUMMARIZED))
      return object->size + graph_summary(graph, object)->bytes;
   return object->size - (object_is_container(object) ? graph_container(graph, object)->used : 0);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define graph_foreach(graph, item)                                                                 \
   for (struct object *item = graph_object(graph, 1);                                              \
        item < graph_object(graph, (graph)->objects.count); item++)

#define graph_foreach_block(graph, item)                                                           \
   for (struct object *item = graph_object(graph, 1);                                              \
        item <= graph_object(graph, (graph)->block_count); item++)

/* The objects inside a container count among its children. */
#define graph_foreach_child(graph, parent, item)                                                   \
   for (struct object *item = graph_first_child(graph, parent); item;                              \
        item = graph_next_sibling(graph, item))

/* `root` and all below it, parents first. */
#define graph_foreach_below(graph, root, item)                                                     \
   for (struct object *item = (root); item; item = graph_next_below(graph, root, item, true))
/* NOLINTEND(bugprone-macro-parentheses) */

/* See trees.c for these four. */
struct object *graph_first_child(const struct graph *graph, const struct object *object);
struct object *graph_next_sibling(const struct graph *graph, const struct object *object);
struct object *graph_next_below(const struct graph *graph, const struct object *root,
                                const struct object *at, bool descend);
struct object *graph_root(const struct graph *graph, const struct object *object);

void graph_init(struct graph *graph, bool whole);
void graph_free(struct graph *graph);

/* Before any container. A whole graph takes its blocks by rising address. */
struct object *graph_add_block(struct graph *graph, const struct block *block);

/* The block, or the innermost object, that covers an address or ends at it. NULL if none does. */
struct object *graph_find_block(const struct graph *graph, uintptr_t address);
struct object *graph_find(const struct graph *graph, uintptr_t address);

/* The object that the program knows by exactly this pointer, or NULL. */
struct object *graph_object_at(const struct graph *graph, uintptr_t address);

/* The same for the pointer at an offset in an object. */
static inline struct object *
graph_pointee(const struct graph *graph, const struct object *from, size_t offset)
{
   const uintptr_t address = object_word(from, offset);
   return could_be_pointer(address) ? graph_object_at(graph, address) : NULL;
}

/* For a pass through a list of ids that has come to `at`: asks for what it will read next. A large
 * heap fits no cache, and the misses cost less when several are under way at once. */
static inline void
graph_prefetch_list(const struct graph *graph, const id_list *list, size_t at)
{
   if (at + 16 < list->count)
      __builtin_prefetch(graph_object(graph, list->items[at + 16]));
   if (at + 8 < list->count)
      object_prefetch(graph_object(graph, list->items[at + 8]));
}

/* Copies a C string from the heap or a module, cut to fit. False if it cannot be read. */
bool graph_read_text(const struct graph *graph, uintptr_t address, char *text, size_t room);

/* A sentence for the report, on what could not be confirmed. It is kept once, and not copied. */
void graph_note(struct graph *graph, const char *note);

#endif
