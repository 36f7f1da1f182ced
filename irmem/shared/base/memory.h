/* irmem's own memory. It is mapped directly, so it never shows in the heap being measured.
 * Every function is thread-safe and keeps errno. */
#ifndef IRMEM_SHARED_BASE_MEMORY_H
#define IRMEM_SHARED_BASE_MEMORY_H

#include "shared/base/lock.h"

#include <stddef.h>
#include <stdint.h>

struct range {
   uintptr_t start, end;
};

/* For a variable that describes this process's run. A forked child starts a run of its own, by
 * memory_forget_run(). What the variables pointed to stays mapped, and shared with the parent. */
#define PER_RUN __attribute__((section("irmem_per_run")))

/* Makes all such variables zero. */
void memory_forget_run(void);

/* The innermost of all locks. Only fork takes it from outside. */
extern struct lock memory_lock;

/* irmem maps no more than the lower of these two. The first is the user's. */
void memory_set_limit(size_t bytes);
void memory_set_allowance(size_t bytes);

/* Whether that many more bytes would pass the allowance. */
bool memory_is_short_of(size_t bytes);

/* Sets address space aside, for when the program has taken all the rest. */
void memory_reserve(size_t size);

/* Gives back enough of that for a mapping which has failed. False if there is not so much. */
bool memory_spend_reserve(size_t size);

/* Zero-filled, or NULL when the system or the limit refuses. */
void *memory_alloc(size_t size);

/* For new memory that will be read and then written all over, which would fault twice a page. */
void memory_populate(void *memory, size_t size);

/* Gives the pages of a large block back, and keeps its addresses. It may then read as zeros. */
void memory_discard(void *memory, size_t size);

/* What is added is zero-filled. On failure returns NULL, and `old` stays valid. */
void *memory_grow(void *old, size_t old_size, size_t size);

void memory_free(void *memory, size_t size);

/* Counts a new mapping as irmem's own, and returns it. Past the limit, unmaps it and returns NULL.
 */
void *memory_adopt(void *memory, size_t size);

/* For a mapping that was adopted. */
void memory_unmap(void *memory, size_t size);

size_t memory_mapped_bytes(void);

/* The most that this has been since the last call. */
size_t memory_take_most_mapped(void);

/* The lowest mapping of irmem's that ends above `address`, or an empty range at the very top. */
struct range memory_next_mapping(uintptr_t address);

/* A copy of the string that is never freed, or NULL. */
char *memory_strdup(const char *text);

#endif
