/* A slab: a block that holds gc objects in slots of one size, laid out as in Mesa.
 *
 * Slots are first handed out in address order, so the slab's tail stays untouched. A slot starts
 * with a header. In a free slot, the link to the next free one follows it.
 */
#ifndef RALLOC_GC_SLAB_H
#define RALLOC_GC_SLAB_H

#include "annotate.h"

#include <string.h>

#define GC_SLAB_SIZE ((size_t)32768)
#define GC_SLOT_STEP ((size_t)32)
#define GC_BUCKETS 16 /* also the bucket of an object that is a block of its own */

enum {
   GC_IN_USE = 1,
   GC_GENERATION = 2,
   GC_PADDING = 0x80, /* in the byte before a padded object, with the padding's length */
};

struct gc_header {
   uint16_t slab_offset;
   uint8_t bucket;
   uint8_t flags;
};

/* A node or the head of a circular list. */
struct gc_link {
   struct gc_link *prev, *next;
};

struct gc_slab {
   _Alignas(RALLOC_ALIGNMENT) struct gc_ctx *ctx;
   char *untouched;
   char *first_free;
   struct gc_link in_bucket;
   struct gc_link in_vacant; /* linked only while `vacant` is above 0 */
   uint32_t used, vacant;
};

#pragma GCC visibility push(hidden)

/* An empty slab under `ctx`, on no list. */
struct gc_slab *gc_slab_create(struct gc_ctx *ctx, unsigned bucket);

char *gc_slab_take_watched(struct gc_slab *slab, unsigned bucket, size_t prefix, size_t size,
                           const char *type);
void gc_slab_put_watched(struct gc_slab *slab, char *slot);

#pragma GCC visibility pop

static inline size_t
gc_slot_size(unsigned bucket)
{
   return GC_SLOT_STEP * (bucket + 1);
}

/* The slab must have a vacant slot. The caller writes its header. */
static inline char *
gc_slab_take(struct gc_slab *slab, unsigned bucket)
{
   char *slot = slab->first_free;
   if (slot) {
      memcpy(&slab->first_free, slot + sizeof(struct gc_header), sizeof(char *));
   } else {
      slot = slab->untouched;
      slab->untouched += gc_slot_size(bucket);
   }
   slab->used++;
   slab->vacant--;
   return slot;
}

static inline void
gc_slab_put(struct gc_slab *slab, char *slot)
{
   ((struct gc_header *)slot)->flags = 0;
   memcpy(slot + sizeof(struct gc_header), &slab->first_free, sizeof(char *));
   slab->first_free = slot;
   slab->used--;
   slab->vacant++;
}

#endif
