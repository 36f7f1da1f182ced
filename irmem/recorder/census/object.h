/* One object of a graph: a block from malloc, or something inside a block that is a container.
 *
 * Other threads cannot free an object during a census, but they can still write to it, and the
 * program may have corrupted anything. So its contents are read through the functions here, which
 * stay in bounds.
 */
#ifndef IRMEM_RECORDER_CENSUS_OBJECT_H
#define IRMEM_RECORDER_CENSUS_OBJECT_H

#include "shared/base/assert.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Decoders give offsets in words, so that they serve 32-bit programs too. */
enum {
   WORD = sizeof(uintptr_t)
};

enum {
   OBJECT_CONTAINED = 1 << 0, /* an IR root contains it */
   OBJECT_USED = 1 << 1,      /* a contained node uses it */
   OBJECT_CLAIMED = 1 << 2,   /* a finding has its bytes */
   OBJECT_SLACK_CLAIMED = 1 << 3,
   OBJECT_TREE_CLAIMED = 1 << 4, /* with all below it, so that no later claim need look there */
   OBJECT_PLAIN = 1 << 5,        /* a contained node with no name and no pointer out of its tree */
   OBJECT_NAME_FOUND = 1 << 6,   /* it has no name in the heap but inside it, or a marked child */
   OBJECT_SUMMARIZED = 1 << 7,   /* a root that stands for its tree: see summaries.h */
};

enum object_form {
   FORM_SINGLE,
   FORM_CONTAINER, /* a linear buffer or a slab, with objects inside */
   FORM_NAME,      /* the name of another object, and counted with that one */
   FORM_BUNDLE,    /* stands for several plain nodes of one container, and has no contents */
};

struct object {
   uint64_t start : 48;
   uint64_t type : 16;
   uint64_t size : 40;   /* with the allocator's header and padding */
   uint64_t payload : 8; /* the program's pointer is start + payload */
   uint64_t roles : 8;
   uint64_t marks : 8;
   uint32_t site : 26;
   uint32_t form : 2;
   uint32_t is_ralloc : 1;    /* a block with a ralloc header, or an object inside one */
   uint32_t is_described : 1; /* by irmem_tag(), which has the last word on type and edges */
   uint32_t parent;           /* the object that frees it */
   uint32_t owner;
   union {
      uint32_t holder;    /* FORM_SINGLE: what points to it on a shortest path, or 0 */
      uint32_t container; /* FORM_CONTAINER: its index among the graph's */
      uint32_t named;     /* FORM_NAME */
      uint32_t bundled;   /* FORM_BUNDLE: how many nodes */
   };
};

_Static_assert(sizeof(struct object) == 32, "a census is bound by the memory that it reads");

static inline bool
object_is_container(const struct object *object)
{
   return object->form == FORM_CONTAINER;
}

static inline uint32_t
object_count(const struct object *object)
{
   return object->form == FORM_BUNDLE ? object->bundled : 1;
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

static inline uintptr_t
object_end(const struct object *object)
{
   return (uintptr_t)object->start + (size_t)object->size;
}

static inline void
object_read(const struct object *object, size_t offset, void *value, size_t size)
{
   ASSERT(object->form != FORM_BUNDLE);
   if (offset < object_length(object) && size <= object_length(object) - offset)
      memcpy(value, (const void *)(object_address(object) + offset), size);
}

/* These read at an offset from the program's pointer. Past the end there are zeroes. */
static inline uintptr_t
object_word(const struct object *object, size_t offset)
{
   uintptr_t word = 0;
   object_read(object, offset, &word, sizeof(word));
   return word;
}

static inline uint32_t
object_u32(const struct object *object, size_t offset)
{
   uint32_t value = 0;
   object_read(object, offset, &value, sizeof(value));
   return value;
}

static inline bool
is_printable(unsigned char byte)
{
   return byte - 32u < 95 || byte - 9u < 5;
}

/* Sets the type, unless the program has described the object itself. */
static inline void
object_set_type(struct object *object, uint16_t type, unsigned roles)
{
   if (!object->is_described) {
      object->type = type;
      object->roles |= roles;
   }
}

/* Asks for its header and first fields ahead of their use. */
static inline void
object_prefetch(const struct object *object)
{
   __builtin_prefetch((const void *)(uintptr_t)object->start);
   __builtin_prefetch((const void *)(object_address(object) + 63));
   /* GCC drops the calls to a function that does nothing but prefetch. */
   __asm__ volatile("");
}

/* The same for as much of any bytes as the processor would not have foreseen. */
static inline void
prefetch_bytes(uintptr_t start, size_t size)
{
   enum {
      LINE = 64,
      REACH = 12 * LINE
   };
   for (size_t offset = 0; offset < size && offset < REACH; offset += LINE)
      __builtin_prefetch((const char *)start + offset);
   __asm__ volatile("");
}

static inline void
object_prefetch_contents(const struct object *object)
{
   prefetch_bytes(object->start, object->size);
}

/* Whether a word is in the range of a program's addresses. */
static inline bool
could_be_pointer(uintptr_t word)
{
   return word >= 1 << 16 && !((uint64_t)word >> 48);
}

#endif
