/* A new block still holds what earlier ones there have left. A stale vtable pointer would make it
 * look like a node, and other stale pointers would hide leaks, differently in each run. So irmem
 * clears what the program gets, but never a page that is untouched: that would make it resident. */
#ifndef IRMEM_RECORDER_HEAP_CLEARING_H
#define IRMEM_RECORDER_HEAP_CLEARING_H

#include <stdint.h>
#include <string.h>

enum {
   CLEARED_WHOLE = 4096,
   CLEARED_START = 256
};

/* For every new block: all of a small one, and the start of a large one. */
static inline void
clearing_start(void *block, size_t size)
{
   memset(block, 0, size <= CLEARED_WHOLE ? size : CLEARED_START);
}

/* The bytes from `from` up to `size`: the rest of a large block, or what realloc has added. This
 * can cost a system call. Keeps errno. */
void clearing_rest(char *block, size_t from, size_t size, uint32_t site);

#endif
