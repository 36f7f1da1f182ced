/* Tell irmem what your IR is, and mark the passes that work on it.
 *
 * Everything here may be called from any thread, never fails, and returns at once while irmem is
 * not recording. With IRMEM_DISABLE defined, it all compiles to nothing and needs no library.
 */
#ifndef IRMEM_IRMEM_H
#define IRMEM_IRMEM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What an object means to the rules. */
enum {
   IRMEM_NODE = 1,       /* a piece of IR: dead when no IR root contains it */
   IRMEM_VARIABLE = 2,   /* a node that other nodes use */
   IRMEM_BUILTIN = 4,    /* a variable that the compiler declared by itself */
   IRMEM_IR_ROOT = 8,    /* where an IR starts, such as a shader or its list of instructions */
   IRMEM_SYMTAB = 16,    /* a symbol table */
   IRMEM_SHARED = 32,    /* alive by design: nothing at or under it is ever a finding */
   IRMEM_IN_FLIGHT = 64, /* lives only during a compile: its ralloc tree is not judged meanwhile */
};

/* A variable is unused when it is contained and never used. A node is dead when not contained. */
enum irmem_edge {
   IRMEM_CONTAINS, /* the target is part of this IR */
   IRMEM_USES,     /* this node reads or writes the target variable */
   IRMEM_HOLDS,    /* any other pointer that should show in a holding path */
   IRMEM_NAME,     /* the target is this object's name, a C string */
};

typedef struct irmem_walk irmem_walk;

/* Describes one type. Keep it in static storage, and set struct_size to sizeof(irmem_type).
 *
 * `trace` may be NULL. It calls irmem_ref() for each pointer in `object`. It runs during a
 * snapshot, on any thread, while allocation is held up: it must not allocate, free or take a lock.
 */
typedef struct {
   size_t struct_size;
   const char *name;
   unsigned roles;
   void (*trace)(const void *object, irmem_walk *walk);
} irmem_type;

/* Where a macro below was used. */
typedef struct {
   const char *file;
   unsigned line;
} irmem_place;

#ifndef IRMEM_DISABLE

/* Gives a type to an object from ralloc, a linear buffer or a gc context, or from malloc under the
 * preloaded library. Call it once the fields that `trace` reads are set. The type lasts until the
 * object is freed. Other pointers are ignored. */
void irmem_tag(const void *object, const irmem_type *type);

/* Gives one object more roles than its type has, such as IRMEM_BUILTIN. */
void irmem_add_roles(const void *object, unsigned roles);

/* Reports one pointer, from a `trace` function. `to` may be NULL, or point inside its object. */
void irmem_ref(irmem_walk *walk, enum irmem_edge edge, const void *to);

/* Takes a snapshot now, for `irmem-report --snapshot LABEL`. The calling thread is taken to have no
 * compile in flight. `label` is copied, and may be NULL. */
void irmem_snapshot(const char *label);

/* Used by the macros below. */
int irmem_region_enter(const char *name, const irmem_place *place);
void irmem_region_leave(const int *depth);
void irmem_count(const char *name, int64_t amount, const irmem_place *place);

#define IRMEM_REGION_NUMBERED_(number, name)                                                       \
   static const irmem_place irmem_place_##number = {__FILE__, __LINE__};                           \
   const int irmem_region_##number __attribute__((cleanup(irmem_region_leave), unused)) =          \
      irmem_region_enter(name, &irmem_place_##number)
#define IRMEM_REGION_(number, name) IRMEM_REGION_NUMBERED_(number, name)

/* The rest of the enclosing block is a region. Regions nest, per thread. The name is a string
 * literal; IRMEM_REGION() is known by its file and line. */
#define IRMEM_REGION(...) IRMEM_REGION_(__COUNTER__, "" __VA_ARGS__)

/* Adds to a counter. `name` is any string, and is copied. */
#define IRMEM_COUNT(name, amount)                                                                  \
   do {                                                                                            \
      static const irmem_place irmem_place_ = {__FILE__, __LINE__};                                \
      irmem_count(name, amount, &irmem_place_);                                                    \
   } while (0)

#else

#define irmem_tag(object, type) ((void)sizeof(object), (void)sizeof(type))
#define irmem_add_roles(object, roles) ((void)sizeof(object), (void)sizeof(roles))
#define irmem_ref(walk, edge, to) ((void)sizeof(walk), (void)sizeof(edge), (void)sizeof(to))
#define irmem_snapshot(label) ((void)sizeof(label))
#define IRMEM_REGION(...) ((void)0)
#define IRMEM_COUNT(name, amount) ((void)sizeof(name), (void)sizeof(amount))

#endif

#ifdef __cplusplus
}
#endif

#endif
