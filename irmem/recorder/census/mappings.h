/* The process's mappings, as the kernel lists them. */
#ifndef IRMEM_RECORDER_CENSUS_MAPPINGS_H
#define IRMEM_RECORDER_CENSUS_MAPPINGS_H

#include "shared/base/containers.h"

struct mapping {
   struct range range;
   bool is_readable, is_writable, is_shared;
   const char *name; /* a path, a word in brackets, or "" */

   /* Only smaps has these. */
   size_t resident_bytes;
   bool has_shared_pages;
};

struct mappings {
   VECTOR(struct mapping) all; /* by rising address; none if they cannot be listed */
   VECTOR(char) text;
};

/* Goes through a file in the form of /proc/PID/maps or smaps, and needs no memory for it. A name
 * lasts until `visit` returns. Needs state_lock. */
void mappings_visit(const char *path, void (*visit)(const struct mapping *mapping, void *data),
                    void *data);

/* For use inside must_attempt(). */
void mappings_read(struct mappings *mappings);
void mappings_free(struct mappings *mappings);

/* The one that covers an address, or NULL. */
const struct mapping *mappings_find(const struct mappings *mappings, uintptr_t address);

/* How much of it is glibc's heaps, from which malloc cuts all but large blocks. */
size_t mappings_glibc_heap_bytes(const struct mapping *mapping);

/* If the address is in a heap of a thread's arena, where that starts. The second gives how much of
 * it is mapped, or 0 if there is no such heap. */
uintptr_t mappings_thread_heap_start(uintptr_t address);
size_t mappings_thread_heap_size(uintptr_t start);

/* What glibc has at the start of a range: a heap of a thread's arena, or one large block. */
struct glibc_area {
   uintptr_t end;          /* 0 if it is neither */
   uintptr_t reserved_end; /* of a heap, with the room that it can grow into */
   uintptr_t top;          /* of the arena, if that is in this heap */
};

struct glibc_area mappings_glibc_area(struct range range);

/* By its name. A device's mapping is a driver's or the kernel's, and never shared memory. */
bool mappings_is_shared_memory(const struct mapping *mapping);
bool mappings_is_device(const struct mapping *mapping);

#endif
