/* The process's mappings, as the kernel lists them. */
#ifndef IRMEM_RECORDER_CENSUS_MAPPINGS_H
#define IRMEM_RECORDER_CENSUS_MAPPINGS_H

#include "shared/base/containers.h"

struct mapping {
   struct range range;
   bool is_readable, is_writable, is_shared;
   const char *name; /* a path, a word in brackets, or "" */
};

struct mappings {
   VECTOR(struct mapping) all; /* by rising address; none if they cannot be listed */
   VECTOR(char) text;
};

/* For use inside must_attempt(). */
void mappings_read(struct mappings *mappings);
void mappings_free(struct mappings *mappings);

/* The one that covers an address, or NULL. */
const struct mapping *mappings_find(const struct mappings *mappings, uintptr_t address);

/* How much of it is glibc's heaps, from which malloc cuts all but large blocks. */
size_t mappings_glibc_heap_bytes(const struct mapping *mapping);

#endif
