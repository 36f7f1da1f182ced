/* Keeps the books: what happens to them when a block or a carved object comes, goes or is tagged.
 *
 * Every function takes the calling thread, between threads_enter() and threads_leave(), with no
 * lock held. Those that return false have run out of memory and changed nothing.
 */
#ifndef IRMEM_RECORDER_HEAP_RECORDER_H
#define IRMEM_RECORDER_HEAP_RECORDER_H

#include "recorder/heap/blocks.h"
#include "recorder/heap/threads.h"

/* What the entry point knows about a new object. */
struct origin {
   const struct caller *caller;
   const char *type;  /* from a macro, or NULL */
   uint32_t old_site; /* of the block that this one replaces, whose tag and roles it keeps */
   uint16_t payload;
   uint8_t kind;       /* enum site_kind */
   bool is_small_step; /* it is larger than the block that it replaces by under an eighth */
};

/* Blocks that went by unrecorded, so that the heap has live memory that the books do not know. */
extern atomic_bool recorder_missed_blocks;

/* Brings the thread's stack up to date, as each of the functions that take an origin does. */
bool recorder_capture(struct thread *thread, const struct caller *caller);

/* `start` must have been allocated with room for its tail. */
bool recorder_add(struct thread *thread, uintptr_t start, size_t size, const struct origin *origin);

/* What the tail of any block of the allocator's says. It has no site if it was never recorded, or
 * if its tail was overwritten. `can_fold` is false for a caller that could not enter the thread. */
struct block recorder_find(uintptr_t start, bool can_fold);

/* For a block that recorder_find() gave. The caller may then free it. */
void recorder_remove(struct thread *thread, const struct block *block);

/* Undoes recorder_remove(), as when a resize has failed. */
void recorder_restore(struct thread *thread, const struct block *block);

bool recorder_carve(struct thread *thread, const struct block *block, uintptr_t slot, size_t size,
                    const struct origin *origin);
void recorder_release(struct thread *thread, const struct block *block, uintptr_t slot);

/* Sets the type, unless it is NULL, and adds the roles. An unknown address is ignored. */
bool recorder_tag(struct thread *thread, uintptr_t address, const irmem_type *type, unsigned roles);

#endif
