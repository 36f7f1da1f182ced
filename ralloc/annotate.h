/* Shows the objects inside linear buffers and gc slabs to Massif and Memcheck.
 *
 * Valgrind is told that such a block ends after its control data, and that each object is a heap
 * block of its own, so no byte counts twice. A ledger, which is a child of the block, lists the
 * objects. Its destructor retires them, and its pointers keep Memcheck from calling them lost
 * while their context is reachable.
 *
 * The build chooses annotate_valgrind.c or annotate_none.c.
 */
#ifndef RALLOC_ANNOTATE_H
#define RALLOC_ANNOTATE_H

#include "block.h"

struct ralloc_ledger;

#pragma GCC visibility push(hidden)

extern bool ralloc_annotating;

/* Starts on the new block `ptr`, whose slots begin at `first` and are at least `spacing` apart.
 * A NULL result leaves it an ordinary heap block, and makes the functions below do nothing. */
struct ralloc_ledger *ralloc_annotate_block(void *ptr, void *first, size_t spacing);

/* Lets the allocator at its own bytes in a slot, and bars them again. */
void ralloc_annotate_open(const struct ralloc_ledger *ledger, void *start, size_t size);
void ralloc_annotate_close(const struct ralloc_ledger *ledger, void *start, size_t size);

/* The slot now holds an object of `size` bytes, after `prefix` bytes that stay open. */
void ralloc_annotate_carve(struct ralloc_ledger *ledger, char *slot, size_t prefix, size_t size);
void ralloc_annotate_release(struct ralloc_ledger *ledger, char *slot);

#pragma GCC visibility pop

/* Whether irmem or Valgrind wants to hear of each object. One branch serves both. */
static inline bool
ralloc_is_watched(void)
{
   return ((unsigned)ralloc_is_recording() | (unsigned)ralloc_annotating) != 0;
}

#endif
