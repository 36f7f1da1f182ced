/* Looks at memory that is not a recorded block, and so could be unmapped at any moment. The kernel
 * does the reading, so a bad address gives a short count and never a signal. */
#ifndef IRMEM_RECORDER_CENSUS_PEEK_H
#define IRMEM_RECORDER_CENSUS_PEEK_H

#include "recorder/heap/blocks.h"
#include "shared/base/memory.h"
#include "shared/base/system.h"

/* 0 if it cannot be read. */
uintptr_t peek_word(uintptr_t address);

/* A program can take away its own right to read any whole page of a block, as for the guard page of
 * a coroutine's stack. Whether such a page begins in the block's first `reach` bytes. */
static inline bool
peek_could_be_guarded(uintptr_t start, size_t size, size_t reach)
{
   const size_t offset = -start % SMALLEST_PAGE;
   return offset + SMALLEST_PAGE <= size && offset < reach;
}

/* Whether the first words of a block, where a header or a vtable would be, cannot be read. */
static inline bool
peek_start_is_guarded(uintptr_t start, size_t size)
{
   enum {
      REACH = 64
   };
   return peek_could_be_guarded(start, size, REACH) && !system_is_readable(start + REACH - 1);
}

/* As system_peek(), for bytes within a block of `size` that cannot be freed meanwhile. It stops
 * at the block's end. */
size_t peek_block(uintptr_t start, size_t size, size_t offset, void *bytes, size_t count);

/* Reads the record of the live block that starts here. False if there is none, or it has no site.
 * A block that was freed behind irmem's back is still listed, and can be unmapped. */
bool peek_record(uintptr_t start, struct block *record);

/* Whether the page has ever been touched. True if the kernel does not say. */
bool peek_is_resident(uintptr_t address);

/* Whether the page is mapped and in memory. */
bool peek_is_in_core(uintptr_t address);

enum page_state {
   PAGE_RESIDENT = 1 << 0,
   PAGE_EXCLUSIVE = 1 << 1, /* and not shared, as it is after a fork until it is written to */
   PAGE_MODIFIED = 1 << 2,  /* and, in a private mapping of a file, no longer the file's */
   PAGE_IN_CORE = 1 << 3,   /* for shared memory, which another mapping may have filled */
};

/* The first run of pages in that state, cut to the range. Its `end` is 0 if there is none. */
struct range peek_next_pages(struct range range, enum page_state state);

/* As system_peek(), but it also reads pages that the program has made unreadable. */
size_t peek_even_if_protected(uintptr_t address, void *bytes, size_t size);

/* How much of a range is in pages of that state. */
size_t peek_bytes_in_state(struct range range, enum page_state state);

/* How much of a block is in memory. For most, that needs no file in /proc. */
size_t peek_resident_bytes(uintptr_t start, size_t size);

/* Forgets which pages are resident. Returns false if some had to be assumed to be. */
bool peek_finish(void);

#endif
