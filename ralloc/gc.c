/* The gc context: which slab serves an object, and mark and sweep.
 *
 * A sweep flips the context's generation, and marking gives an object in a slab the new one. An
 * object too large for a slab is a block under the context. A sweep moves those under a
 * `condemned` block, and marking takes them back.
 */
#include "gc_slab.h"

#include <ralloc.h>

#define GC_LARGEST_SLOT (GC_BUCKETS * GC_SLOT_STEP)

#define GC_SLAB_OF(link, member)                                                                   \
   ((struct gc_slab *)((char *)(link)-offsetof(struct gc_slab, member)))

struct gc_ctx {
   struct {
      struct gc_link slabs, vacant;
   } buckets[GC_BUCKETS];
   uint8_t generation; /* 0 or GC_GENERATION */
   void *condemned;
};

static void
gc_link_after(struct gc_link *at, struct gc_link *link)
{
   *link = (struct gc_link){at, at->next};
   at->next->prev = link;
   at->next = link;
}

static void
gc_unlink(const struct gc_link *link)
{
   link->prev->next = link->next;
   link->next->prev = link->prev;
}

gc_ctx *
gc_context(const void *parent)
{
   gc_ctx *ctx = ralloc_block(parent, sizeof(*ctx), RALLOC_GC_CONTEXT,
                              (struct ralloc_label){IRMEM_HOOK_BLOCK, 0, "gc_ctx"});
   if (!ctx)
      return NULL;
   for (unsigned bucket = 0; bucket < GC_BUCKETS; bucket++) {
      struct gc_link *slabs = &ctx->buckets[bucket].slabs, *vacant = &ctx->buckets[bucket].vacant;
      *slabs = (struct gc_link){slabs, slabs};
      *vacant = (struct gc_link){vacant, vacant};
   }
   ctx->generation = 0;
   ctx->condemned = NULL;
   return ctx;
}

/* Without padding, the byte before the object is the header's `flags`, so that is written last. */
static inline void *
gc_fill_slot(const gc_ctx *ctx, char *slot, size_t slab_offset, unsigned bucket, size_t prefix)
{
   ((uint8_t *)slot)[prefix - 1] = (uint8_t)(GC_PADDING | (prefix - sizeof(struct gc_header)));
   *(struct gc_header *)slot =
      (struct gc_header){(uint16_t)slab_offset, (uint8_t)bucket, GC_IN_USE | ctx->generation};
   return slot + prefix;
}

static inline struct gc_header *
gc_header_of(const void *object)
{
   const uint8_t before = ((const uint8_t *)object)[-1];
   const size_t padding = before & GC_PADDING ? before - GC_PADDING : 0;
   return (struct gc_header *)((char *)object - padding) - 1;
}

static inline struct gc_slab *
gc_slab_of(struct gc_header *header)
{
   return (struct gc_slab *)((char *)header - header->slab_offset);
}

RALLOC_SLOW_PATH static void *
gc_alloc_large(gc_ctx *ctx, size_t prefix, size_t size, const char *type)
{
   if (size > RALLOC_MAX_SIZE)
      return NULL;
   char *slot = ralloc_block(ctx, prefix + size, RALLOC_GC_DATA,
                             (struct ralloc_label){IRMEM_HOOK_BLOCK, (unsigned)prefix, type});
   return slot ? gc_fill_slot(ctx, slot, 0, GC_BUCKETS, prefix) : NULL;
}

RALLOC_SLOW_PATH static bool
gc_add_slab(gc_ctx *ctx, unsigned bucket)
{
   struct gc_slab *slab = gc_slab_create(ctx, bucket);
   if (!slab)
      return false;
   gc_link_after(&ctx->buckets[bucket].slabs, &slab->in_bucket);
   gc_link_after(&ctx->buckets[bucket].vacant, &slab->in_vacant);
   return true;
}

static void
gc_remove_empty_slab(struct gc_slab *slab)
{
   gc_unlink(&slab->in_bucket);
   gc_unlink(&slab->in_vacant);
   ralloc_free(slab);
}

void *
gc_alloc_typed(gc_ctx *ctx, size_t size, size_t alignment, const char *type)
{
   if (RALLOC_UNLIKELY(!ctx || alignment > RALLOC_ALIGNMENT || (alignment & (alignment - 1))))
      return NULL;

   /* The header, padded to the alignment. Slots are multiples of every alignment. */
   const size_t prefix =
      alignment > sizeof(struct gc_header) ? alignment : sizeof(struct gc_header);
   if (RALLOC_UNLIKELY(size > GC_LARGEST_SLOT - prefix))
      return gc_alloc_large(ctx, prefix, size, type);

   const unsigned bucket = (unsigned)((prefix + size - 1) / GC_SLOT_STEP);
   const struct gc_link *vacant = &ctx->buckets[bucket].vacant;
   if (RALLOC_UNLIKELY(vacant->next == vacant) && !gc_add_slab(ctx, bucket))
      return NULL;

   struct gc_slab *slab = GC_SLAB_OF(vacant->next, in_vacant);
   char *slot = RALLOC_UNLIKELY(ralloc_is_watched())
                   ? gc_slab_take_watched(slab, bucket, prefix, size, type)
                   : gc_slab_take(slab, bucket);
   if (RALLOC_UNLIKELY(slab->vacant == 0))
      gc_unlink(&slab->in_vacant);
   return gc_fill_slot(ctx, slot, (size_t)(slot - (char *)slab), bucket, prefix);
}

void *
gc_zalloc_typed(gc_ctx *ctx, size_t size, size_t alignment, const char *type)
{
   void *object = gc_alloc_typed(ctx, size, alignment, type);
   return object ? memset(object, 0, size) : NULL;
}

void *
gc_alloc_size(gc_ctx *ctx, size_t size, size_t alignment)
{
   return gc_alloc_typed(ctx, size, alignment, NULL);
}

void *
gc_zalloc_size(gc_ctx *ctx, size_t size, size_t alignment)
{
   return gc_zalloc_typed(ctx, size, alignment, NULL);
}

/* A slab that was full is refilled first, which lets the emptier ones drain. */
static inline void
gc_release(struct gc_slab *slab, struct gc_header *header)
{
   if (slab->vacant == 0)
      gc_link_after(&slab->ctx->buckets[header->bucket].vacant, &slab->in_vacant);
   if (RALLOC_UNLIKELY(ralloc_is_watched()))
      gc_slab_put_watched(slab, (char *)header);
   else
      gc_slab_put(slab, (char *)header);
}

void
gc_free(void *ptr)
{
   if (!ptr)
      return;
   struct gc_header *header = gc_header_of(ptr);
   if (header->bucket == GC_BUCKETS) {
      ralloc_free(header);
      return;
   }

   struct gc_slab *slab = gc_slab_of(header);
   gc_release(slab, header);

   /* Keeping the last vacant slab saves a malloc for each object that comes and goes. */
   const bool is_only_vacant = slab->in_vacant.prev == slab->in_vacant.next;
   if (slab->used == 0 && !is_only_vacant)
      gc_remove_empty_slab(slab);
}

gc_ctx *
gc_get_context(void *ptr)
{
   if (!ptr)
      return NULL;
   struct gc_header *header = gc_header_of(ptr);
   if (header->bucket != GC_BUCKETS)
      return gc_slab_of(header)->ctx;

   void *parent = ralloc_parent(header);
   return ralloc_kind_of(parent) == RALLOC_GC_CONTEXT ? parent : ralloc_parent(parent);
}

/* Without memory for `condemned`, the large objects just live until the next sweep. */
void
gc_sweep_start(gc_ctx *ctx)
{
   if (!ctx)
      return;
   ctx->generation ^= GC_GENERATION;
   ctx->condemned = ralloc_context(NULL);
   ralloc_adopt(ctx->condemned, ctx);
   ralloc_steal(ctx, ctx->condemned);
}

void
gc_mark_live(gc_ctx *ctx, const void *mem)
{
   if (!mem)
      return;
   struct gc_header *header = gc_header_of(mem);
   if (header->bucket == GC_BUCKETS)
      ralloc_steal(ctx, header);
   else
      header->flags = GC_IN_USE | ctx->generation;
}

static void
gc_sweep_slab(gc_ctx *ctx, struct gc_slab *slab, unsigned bucket)
{
   const uint8_t unmarked = GC_IN_USE | (ctx->generation ^ GC_GENERATION);
   for (char *slot = (char *)(slab + 1); slot < slab->untouched; slot += gc_slot_size(bucket)) {
      if (((struct gc_header *)slot)->flags == unmarked)
         gc_release(slab, (struct gc_header *)slot);
   }
   if (slab->used == 0)
      gc_remove_empty_slab(slab);
   else
      ralloc_steal(ctx, slab);
}

void
gc_sweep_end(gc_ctx *ctx)
{
   if (!ctx)
      return;
   for (unsigned bucket = 0; bucket < GC_BUCKETS; bucket++) {
      const struct gc_link *slabs = &ctx->buckets[bucket].slabs;
      for (struct gc_link *link = slabs->next, *next; link != slabs; link = next) {
         next = link->next;
         gc_sweep_slab(ctx, GC_SLAB_OF(link, in_bucket), bucket);
      }
   }
   ralloc_free(ctx->condemned);
   ctx->condemned = NULL;
}
