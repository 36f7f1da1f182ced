/* Blocks that a signal handler has freed while its thread was inside irmem. That thread may hold
 * any lock, and another may be reading the block in a census, so they are freed a little later. */
#ifndef IRMEM_RECORDER_HEAP_DEFERRED_H
#define IRMEM_RECORDER_HEAP_DEFERRED_H

#include <stdatomic.h>
#include <stdbool.h>

/* A list through their first words. */
extern void *_Atomic deferred_blocks;

/* For a live block, which will be given to `free_later`. That is the same in every call. False if
 * irmem has stopped, and the caller is to free the block. */
bool deferred_add(void *block, void (*free_later)(void *block));

static inline bool
deferred_are_waiting(void)
{
   return atomic_load_explicit(&deferred_blocks, memory_order_relaxed);
}

/* Does nothing on a thread that is inside irmem. */
void deferred_free_all(void);

#endif
