/* All that libralloc knows of the recorder. Not installed: the two are built together.
 *
 * While irmem_hook_active is false, the allocator calls libc and none of these. The flag is set
 * at start-up by IR_MEM=1, or later by a unit test, and is never cleared. From then on every
 * block goes through the hooks, which also accept blocks that came from libc earlier.
 *
 * The census reads the ralloc tree from the blocks themselves, so stealing and adopting need no
 * hook. In return every block starts with the header of a Mesa release build: the pointers
 * parent, child, prev, next and destructor, padded to IRMEM_HOOK_HEADER_SIZE. Links point at
 * headers.
 *
 * Every hook may be called from any thread. `type` is the name of a C type as it was spelled in a
 * macro, in static storage, or NULL.
 */
#ifndef IRMEM_HOOKS_H
#define IRMEM_HOOKS_H

#include <stdbool.h>
#include <stddef.h>

#define IRMEM_HOOK_HEADER_SIZE (6 * sizeof(void *))

enum irmem_hook_kind {
   IRMEM_HOOK_BLOCK = 1,     /* one object, which may be a gc object too large for a slab */
   IRMEM_HOOK_LINEAR_BUFFER, /* objects are carved from these two, which are never resized */
   IRMEM_HOOK_GC_SLAB,
};

extern bool irmem_hook_active;

/* Like malloc, realloc and free. `bytes` includes the ralloc header. The payload starts `payload`
 * bytes into the block: it is the object, or in a buffer or slab the first byte after the control
 * data. A resize with a NULL `type` keeps the block's type. */
void *irmem_hook_alloc(size_t bytes, size_t payload, enum irmem_hook_kind kind, const char *type);
void *irmem_hook_resize(void *block, size_t bytes, const char *type);
void irmem_hook_free(void *block);

/* An object now takes up `bytes` at `slot`, inside the buffer or slab `block`, with its own header
 * and padding. The program's pointer is slot + payload. A slot that is new to the block lies above
 * all earlier ones; a released slot can be carved again. */
void irmem_hook_carve(void *block, void *slot, size_t bytes, size_t payload, const char *type);

/* The object at `slot` is gone. Freeing a block releases all its objects. */
void irmem_hook_release(void *block, void *slot);

#endif
