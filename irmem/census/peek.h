/* Looks at memory that is not a recorded block, and so could be unmapped at any moment. The kernel
 * does the reading, so a bad address gives a short count and never a signal. */
#ifndef IRMEM_CENSUS_PEEK_H
#define IRMEM_CENSUS_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes it could read. The calling thread has entered the recorder. */
size_t peek(uintptr_t address, void *bytes, size_t size);

/* 0 if it cannot be read. */
uintptr_t peek_word(uintptr_t address);

/* Whether the page has ever been touched. True if the kernel does not say. */
bool peek_is_resident(uintptr_t address);

/* How much of a range is in such pages. */
size_t peek_resident_bytes(uintptr_t start, size_t size);

/* Forgets which pages are resident. Returns false if some had to be assumed to be. */
bool peek_finish(void);

#endif
