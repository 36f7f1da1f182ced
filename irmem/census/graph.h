/* The live heap at one moment, as typed objects with roles, edges and owners.
 *
 * An object is a block from malloc, or lies inside one that is a container: a linear buffer or a
 * gc slab. Objects form trees, in which a parent is whatever frees its children. Edges are not
 * stored: edges_trace() asks an object's type for them.
 *
 * A graph is whole, or holds only the trees that were pulled into it. Blocks come first and the
 * objects inside containers after them. Ids count from 1, and 0 means "none". Adding an object
 * moves all of them, so keep ids and not pointers across trees_pull() and graph_add_inner().
 *
 * Other threads cannot free while a graph exists, but they can still write, and the program may
 * have corrupted anything. Read objects through object_word() and its like, which stay in bounds,
 * follow pointers through graph_find(), and bound every walk.
 */
#ifndef IRMEM_CENSUS_GRAPH_H
#define IRMEM_CENSUS_GRAPH_H

#include "census/must.h"
#include "census/types.h"
#include "record/blocks.h"
#include "record/tables.h"

enum {
   OBJECT_CONTAINED = 1 << 0, /* an IR root contains it */
   OBJECT_USED = 1 << 1,      /* a contained node uses it */
   OBJECT_CLAIMED = 1 << 2,   /* a finding has its bytes */
   OBJECT_SLACK_CLAIMED = 1 << 3,
   OBJECT_PLAIN = 1 << 4,  /* a contained node with no name and no pointer out of its own tree */
   OBJECT_BUNDLE = 1 << 5, /* stands for `link` plain nodes of one container, and has no contents */
   OBJECT_NAMED = 1 << 6,  /* any name that it has in the heap is inside it, or its marked child */
   OBJECT_TREE_CLAIMED = 1 << 7, /* with all below it, so that no later claim need look there */
};

/* Two threads can write different fields of one object, unless both are among the flags. */
struct object {
   uint64_t start : 48;
   uint16_t type;
   uint64_t size : 40; /* with the allocator's header and padding */
   uint8_t payload;    /* the program's pointer is start + payload */
   uint8_t roles, marks;
   uint32_t site : 26;
   uint32_t is_ralloc : 1; /* a block with a ralloc header, or an object inside one */
   uint32_t is_container : 1;
   uint32_t is_name : 1;
   uint32_t is_described : 1; /* by irmem_tag(), which has the last word on type and edges */
   uint32_t parent;
   uint32_t owner;
   uint32_t link; /* a container's index, the object that a name names, or else a holder */
};

_Static_assert(sizeof(struct object) == 32, "a census is bound by the memory that it reads");

enum container_kind {
   CONTAINER_LINEAR_BUFFER,
   CONTAINER_GC_SLAB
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
   OWNER_UNSURE,     /* at rest only if the compiler is; the census settles this */
   OWNER_AT_REST,    /* the rules judge it */
};

/* A tree, less the trees of other owners inside it. */
struct owner {
   uint32_t root;
   uint32_t kind;   /* see types.h */
   uint32_t shader; /* whose memory this is */
   enum owner_state state;
   const char *why;
   bool is_nir;
   bool is_linked; /* its IR has gone into a linked program, which no longer needs it */

   /* Copies of one stage of a program have the same number here. `originals` of them are needed. */
   uint64_t copy_of;
   unsigned originals;
};

struct shader {
   uint32_t name, program; /* GL names */
   const char *stage;
   uintptr_t address; /* of the shader object; 0 for a program's stage that has none */
   uintptr_t source;  /* read it with peek() */
   size_t source_length;
   uint64_t source_hash;
};

struct family {
   uint32_t first_child, next_sibling;
};

/* A run of pages with blocks close together. */
struct stretch {
   uintptr_t start, end;
   size_t first_page;
};

struct graph;
typedef void graph_tracer(struct graph *graph, const struct object *object, irmem_walk *walk);

struct graph {
   bool whole;
   uint32_t block_count;
   VECTOR(struct object) objects;
   VECTOR(struct family) families; /* for blocks */
   VECTOR(uint16_t) hints;         /* likewise; see hints.h */
   VECTOR(struct container) containers;
   VECTOR(struct owner) owners;
   VECTOR(struct shader) shaders;
   VECTOR(graph_tracer *) tracers; /* by type */
   VECTOR(const char *) notes;
   VECTOR(uint32_t) allocator_frames;
   char compiler[32];
   unsigned programs;
   uint32_t newest_program;             /* the highest GL name among those that are linked */
   bool shared_stacks;                  /* some objects carry their container's site */
   uint64_t heap_bytes, overhead_bytes; /* of a whole graph */
   struct range hidden_containers;      /* see annex.h */

   /* From an address to a block: by pages in a whole graph, and by its start otherwise. */
   VECTOR(struct stretch) stretches;
   VECTOR(uint32_t) pages;
   struct map pulled;
   struct range extent; /* of all pulled blocks, or of the stretch that has the most */
   size_t largest_pulled, main_first_page;

   /* See fetch.h. */
   VECTOR(uint32_t) tree_blocks;
   struct map tree_lists;
};

static inline struct object *
graph_object(const struct graph *graph, uint32_t id)
{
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
   return &graph->containers.items[object->link];
}

static inline struct owner *
graph_owner(const struct graph *graph, const struct object *object)
{
   return &graph->owners.items[object->owner];
}

/* The program's pointer to the object, and how many bytes it has there. */
static inline uintptr_t
object_address(const struct object *object)
{
   return (uintptr_t)object->start + object->payload;
}

static inline size_t
object_length(const struct object *object)
{
   return (size_t)object->size - object->payload;
}

/* Reads at an offset from the program's pointer. Past the end there are zeroes. */
static inline uintptr_t
object_word(const struct object *object, size_t offset)
{
   uintptr_t word = 0;
   if (offset + sizeof(word) <= object_length(object))
      memcpy(&word, (const void *)(object_address(object) + offset), sizeof(word));
   return word;
}

static inline uint32_t
object_u32(const struct object *object, size_t offset)
{
   uint32_t value = 0;
   if (offset + sizeof(value) <= object_length(object))
      memcpy(&value, (const void *)(object_address(object) + offset), sizeof(value));
   return value;
}

static inline uint32_t
object_count(const struct object *object)
{
   return object->marks & OBJECT_BUNDLE ? object->link : 1;
}

/* An object's bytes, less those of the objects inside it. */
static inline uint64_t
graph_own_bytes(const struct graph *graph, const struct object *object)
{
   return object->size - (object->is_container ? graph_container(graph, object)->used : 0);
}

/* For a pass over all objects. The processor does not read far enough ahead by itself. */
static inline void
graph_fetch_later(const struct object *object)
{
   __builtin_prefetch((const void *)((uintptr_t)object + 384 * sizeof(*object)));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define graph_foreach(graph, item)                                                                 \
   for (struct object *item = graph_object(graph, 1);                                              \
        item < graph_object(graph, (graph)->objects.count); graph_fetch_later(item++))

#define graph_foreach_block(graph, item)                                                           \
   for (struct object *item = graph_object(graph, 1);                                              \
        item <= graph_object(graph, (graph)->block_count); graph_fetch_later(item++))

/* The objects inside a container count among its children. */
#define graph_foreach_child(graph, parent, item)                                                   \
   for (struct object *item = graph_first_child(graph, parent); item;                              \
        item = graph_next_sibling(graph, item))

/* `root` and all below it, parents first. */
#define graph_foreach_below(graph, root, item)                                                     \
   for (struct object *item = (root); item; item = graph_next_below(graph, root, item, true))
/* NOLINTEND(bugprone-macro-parentheses) */

struct object *graph_first_child(const struct graph *graph, const struct object *object);
struct object *graph_next_sibling(const struct graph *graph, const struct object *object);
struct object *graph_next_below(const struct graph *graph, const struct object *root,
                                const struct object *at, bool descend);
struct object *graph_root(const struct graph *graph, const struct object *object);

/* The id of the only block that could cover an address, or 0. This reads no object. */
uint32_t graph_block_at_or_below(const struct graph *graph, uintptr_t address);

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
   return address >= 1 << 16 ? graph_object_at(graph, address) : NULL;
}

/* Copies a C string from the heap or a module, cut to fit. False if it cannot be read. */
bool graph_read_text(const struct graph *graph, uintptr_t address, char *text, size_t room);

void graph_init(struct graph *graph, bool whole);
void graph_free(struct graph *graph);

/* For a graph that is not whole. */
struct object *graph_add_block(struct graph *graph, const struct block *block);

/* For a whole graph: add all blocks, fill them in by rising address, and then index them. */
void graph_add_blank_blocks(struct graph *graph, uint32_t count);
void graph_index_blocks(struct graph *graph);

/* For a block whose `parent` has just been set, to a block that is not below it. */
static inline void
graph_join_family(const struct graph *graph, uint32_t id)
{
   struct family *family = &graph->families.items[graph_object(graph, id)->parent];

   graph->families.items[id].next_sibling = family->first_child;
   family->first_child = id;
}

/* Makes a block a container. Its objects must be added next, by rising address, between `control`
 * and `top`, which are offsets from the block's start. */
void graph_add_container(struct graph *graph, uint32_t block, enum container_kind kind,
                         size_t control, size_t top);
/* NULL if the object does not fit there. It starts with its container's site. */
struct object *graph_add_inner(struct graph *graph, uintptr_t start, size_t size, size_t payload);

/* Takes back the last container, with its objects. */
void graph_drop_container(struct graph *graph);

/* Replaces the plain nodes of the containers from `first` on with a bundle for each type. Most of a
 * large heap is such nodes, and nothing more is asked of them than their sum. */
void graph_bundle(struct graph *graph, size_t first);

/* Sets the type, unless the program has described the object itself. */
static inline void
object_set_type(struct object *object, uint16_t type, unsigned roles)
{
   if (!object->is_described) {
      object->type = type;
      object->roles |= roles;
   }
}

/* A sentence for the report, on what could not be confirmed. It is kept once, and not copied. */
void graph_note(struct graph *graph, const char *note);

#endif
