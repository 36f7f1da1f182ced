/* What compile_causes.c and compile_types.c share: named parts of the sums over all compiles. */
#ifndef IRMEM_READER_VIEWS_CAUSES_H
#define IRMEM_READER_VIEWS_CAUSES_H

#include "reader/views/document.h"

enum {
   BEFORE,
   AFTER
};

struct cause {
   const char *name;
   uint64_t figures[FIGURE_COUNT][2];
   uint64_t objects[2]; /* that the compiles keep, of a type */
   bool is_overhead;    /* a type that is an allocator's, and follows the others */
   uint32_t depth;      /* of a caller, as in struct usage */
};

/* A talloc context. */
struct causes {
   struct cause *items;
   uint32_t count;
   struct index *by_name;
};

struct causes *causes_create(const void *context);

/* Adds it if it is new. The name is not copied, and the result lasts until the next call. */
struct cause *cause_named(struct causes *causes, const char *name);

static inline int64_t
change_of(const uint64_t pair[2])
{
   return (int64_t)(pair[AFTER] - pair[BEFORE]);
}

/* Adds the types of one figure, from each side's report on its sums. */
void causes_add_learned_types(struct causes *types, enum compile_figure figure,
                              const struct report *const sums[2]);

/* Adds the types of what is kept, which the censuses counted. */
void causes_add_counted_types(struct causes *types, const struct report *report);

/* Splits the change in a counted type into what the number and the size of its objects made of it.
 */
void causes_put_split(json_t *pair, const struct cause *type);

/* The same in words, for the types that changed most. */
void causes_say_counted_types(struct document *document, const struct causes *types);

/* Whether most of the change in what is kept is in types that have only changed their size. */
bool causes_are_resized(const struct causes *types);

#endif
