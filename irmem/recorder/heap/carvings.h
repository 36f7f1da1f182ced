/* The objects that libralloc has carved from one linear buffer or gc slab. The list is kept apart
 * from the block, whose layout and size are then the same as when irmem is off. It belongs to
 * whichever thread is using the block. */
#ifndef IRMEM_RECORDER_HEAP_CARVINGS_H
#define IRMEM_RECORDER_HEAP_CARVINGS_H

#include "shared/base/containers.h"

struct carving {
   uint32_t offset; /* from the start of the block */
   uint32_t size;
   uint32_t site; /* 0 once released */
};

struct carvings {
   VECTOR(struct carving) slots; /* by rising offset */
};

struct carvings *carvings_create(void);
void carvings_destroy(struct carvings *carvings);

/* The slot, live or released, that covers an offset, or NULL. */
struct carving *carvings_find(const struct carvings *carvings, size_t offset);

/* False when memory runs out. */
bool carvings_add(struct carvings *carvings, struct carving carving);

#endif
