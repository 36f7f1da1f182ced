/* The layouts that a structure could have in releases that do not exist yet. */
#ifndef TESTS_DECODE_SHAPE_H
#define TESTS_DECODE_SHAPE_H

#include "heap.h"

enum {
   SHAPE_RELEASES = 48
};

/* In bytes. */
struct shape {
   size_t at[8], end;
};

/* Begins a module. Release 0 keeps the fields as they are listed. Of the others, the odd ones pad
 * them, and the even ones also shuffle them. */
void shape_begin_release(unsigned release);

/* Lays out fields of these sizes from `start` on. */
struct shape shape_of_list(size_t start, const size_t *sizes);
#define shape_of(start, ...) shape_of_list(start, (const size_t[]){__VA_ARGS__, 0})

static inline uintptr_t *
shape_field(void *object, size_t offset)
{
   return (uintptr_t *)((char *)object + offset);
}

static inline void
shape_point(void *object, size_t offset, const void *target)
{
   *shape_field(object, offset) = (uintptr_t)target;
}

static inline void
shape_set(void *object, size_t offset, uint32_t number)
{
   memcpy((char *)object + offset, &number, sizeof(number));
}

/* A ralloc block, rounded up as Mesa does. */
static inline uintptr_t *
shape_new(uintptr_t *parent, size_t size)
{
   return heap_ralloc(parent, (size + 2 * WORD - 1) / (2 * WORD) * 2);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `release` is being declared. */
#define for_each_release(release)                                                                  \
   for (unsigned release = 0;                                                                      \
        release < SHAPE_RELEASES / 3 && (shape_begin_release(release), true);                      \
        release++, heap_end(NULL))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
