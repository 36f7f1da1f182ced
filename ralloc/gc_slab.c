/* Making slabs, and using them while irmem or Valgrind watches. */
#include "gc_slab.h"

struct gc_slab *
gc_slab_create(struct gc_ctx *ctx, unsigned bucket)
{
   const size_t slots = (GC_SLAB_SIZE - sizeof(struct gc_slab)) / gc_slot_size(bucket);
   struct gc_slab *slab =
      ralloc_block(ctx, sizeof(*slab) + slots * gc_slot_size(bucket), RALLOC_GC_DATA,
                   (struct ralloc_label){IRMEM_HOOK_GC_SLAB, sizeof(*slab), NULL});
   if (slab) {
      *slab = (struct gc_slab){.ctx = ctx, .untouched = (char *)(slab + 1), .vacant = slots};
      ralloc_annotate_block(slab, slab + 1, gc_slot_size(bucket));
   }
   return slab;
}

/* A slab has no other child. */
static struct ralloc_ledger *
gc_slab_ledger(const struct gc_slab *slab)
{
   struct ralloc_header *child = ralloc_header_of(slab)->child;
   return child ? (struct ralloc_ledger *)(child + 1) : NULL;
}

char *
gc_slab_take_watched(struct gc_slab *slab, unsigned bucket, size_t prefix, size_t size,
                     const char *type)
{
   struct ralloc_ledger *ledger = gc_slab_ledger(slab);
   char *link = (slab->first_free ? slab->first_free : slab->untouched) + sizeof(struct gc_header);

   ralloc_annotate_open(ledger, link, sizeof(char *));
   char *slot = gc_slab_take(slab, bucket);
   ralloc_annotate_close(ledger, link, sizeof(char *));
   ralloc_annotate_carve(ledger, slot, prefix, size);

   if (ralloc_is_recording())
      irmem_hook_carve(ralloc_header_of(slab), slot, gc_slot_size(bucket), prefix, type);
   return slot;
}

void
gc_slab_put_watched(struct gc_slab *slab, char *slot)
{
   if (ralloc_is_recording())
      irmem_hook_release(ralloc_header_of(slab), slot);

   struct ralloc_ledger *ledger = gc_slab_ledger(slab);
   char *link = slot + sizeof(struct gc_header);

   ralloc_annotate_release(ledger, slot);
   ralloc_annotate_open(ledger, link, sizeof(char *));
   gc_slab_put(slab, slot);
   ralloc_annotate_close(ledger, link, sizeof(char *));
}
