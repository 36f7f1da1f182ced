/* A slab is a child of its gc_ctx. It starts with a pointer to that and a pointer to its first slot
 * that was never used, and its control data ends with the numbers of live and free slots. Each slot
 * starts with its own offset in the slab, which is how the first one is found. */
#include "recorder/decode/mesa/gc_slabs.h"

#include "recorder/census/inner.h"

enum {
   TOP_OFFSET = WORD,
   COUNT_BEFORE_SLOTS = WORD == 8 ? 8 : 12, /* the slots are aligned to 8 */
   FIRST_SLOT_LOWEST = 32,
   FIRST_SLOT_HIGHEST = 128,
   SMALLEST_CONTEXT = 32 * WORD,

   LINE = 64,

   SLOT_STEP = 32,
   SLOT_IN_USE = 1,
   PADDED_TO_8 = 0x84,
   DEBUG_CANARY_SIZE = 4,
};

static const uint32_t debug_canary = 0xAF6B5B72;

static uint16_t
context_type(void)
{
   static uint16_t type;
   return type ? type : (type = types_intern("gc_ctx", TYPE_OVERHEAD));
}

struct slot_header {
   uint16_t slab_offset;
   uint8_t bucket, flags;
};

static size_t
canary_size(const struct object *block, size_t slot)
{
   return object_u32(block, slot) == debug_canary ? DEBUG_CANARY_SIZE : 0;
}

static struct slot_header
header_at(const struct object *block, size_t offset)
{
   const uint32_t bytes = object_u32(block, offset);
   struct slot_header header;

   memcpy(&header, &bytes, sizeof(header));
   return header;
}

/* Up to Mesa 23.1.2 an object follows the header directly. The marker of later releases could then
 * be a byte of its first pointer, but the word after the marker would be no pointer. */
static size_t
object_offset(const struct object *block, size_t slot)
{
   bool padded = WORD == 8 && object_u32(block, slot + 4) >> 24 == PADDED_TO_8 &&
                 !((uint64_t)object_word(block, slot + 8) >> 48);
   return padded || canary_size(block, slot) ? 8 : sizeof(struct slot_header);
}

static size_t
first_slot(const struct object *slab)
{
   for (size_t slot = FIRST_SLOT_LOWEST; slot <= FIRST_SLOT_HIGHEST; slot += 8) {
      if (header_at(slab, slot + canary_size(slab, slot)).slab_offset == slot &&
          object_u32(slab, slot - COUNT_BEFORE_SLOTS) <= object_length(slab) / SLOT_STEP &&
          object_u32(slab, slot - COUNT_BEFORE_SLOTS + 4) <= object_length(slab) / SLOT_STEP)
         return slot;
   }
   return 0;
}

static bool
add_slots(struct graph *graph, uint32_t id)
{
   const struct object slab = *graph_object(graph, id);
   const size_t top = object_word(&slab, TOP_OFFSET) - object_address(&slab);
   const size_t first = first_slot(&slab), canary = canary_size(&slab, first);
   const size_t step = SLOT_STEP * ((size_t)header_at(&slab, first + canary).bucket + 1);
   if (!first || top < first || top > object_length(&slab) || (top - first) % step)
      return false;

   inner_add_container(graph, id, CONTAINER_GC_SLAB, slab.payload + first, slab.payload + top);
   size_t slot = first;
   for (; slot < top; slot += step) {
      const struct slot_header header = header_at(&slab, slot + canary);
      if (header.slab_offset != slot)
         break;
      if (header.flags & SLOT_IN_USE)
         inner_add(graph, object_address(&slab) + slot, step, object_offset(&slab, slot));
   }

   const struct container *container = graph_container(graph, graph_object(graph, id));
   if (slot == top && container->count == object_u32(&slab, first - COUNT_BEFORE_SLOTS))
      return true;
   inner_drop_container(graph);
   return false;
}

static bool
is_slab_of(const struct object *context, const struct object *block)
{
   return object_length(block) >= GC_SLABS_SMALLEST && object_length(context) >= SMALLEST_CONTEXT &&
          object_word(block, 0) == object_address(context);
}

uint32_t
gc_slabs_context_of(const struct graph *graph, const struct object *object)
{
   const struct object *context = graph_pointee(graph, object, 0);
   return context && graph_parent(graph, context) == object && !object_is_container(context) &&
                object_length(context) >= SMALLEST_CONTEXT
             ? graph_id(graph, context)
             : 0;
}

/* As far as each was ever used. */
static void
prefetch_slabs(const struct graph *graph, const struct object *context)
{
   graph_foreach_child(graph, context, slab) {
      const size_t top = object_word(slab, TOP_OFFSET) - object_address(slab);
      for (size_t offset = LINE; offset < top && top <= object_length(slab); offset += LINE)
         __builtin_prefetch((const void *)(object_address(slab) + offset), 0, 2);
   }
}

bool
gc_slabs_decode(struct graph *graph, uint32_t context)
{
   bool all_agree = true;

   object_set_type(graph_object(graph, context), context_type(), 0);
   prefetch_slabs(graph, graph_object(graph, context));
   for (uint32_t id = graph->families.items[context].first_child; id;
        id = graph->families.items[id].next_sibling) {
      struct object *child = graph_object(graph, id);
      if (object_is_container(child) ||
          (child->site && tables_site(child->site)->kind != SITE_MALLOC))
         continue;
      if (is_slab_of(graph_object(graph, context), child)) {
         all_agree &= add_slots(graph, id);
         graph->shared_stacks = true;
      } else if (object_length(child) > 8) {
         /* An object too large for a slab has the same header as a slot. */
         child->payload += object_offset(child, 0);
      }
   }
   if (!all_agree)
      graph_note(graph, "Some gc slabs disagree with their own count of live objects, and are "
                        "counted as untyped.");
   return all_agree;
}

bool
gc_slabs_is_waiting(const struct graph *graph, const struct object *block)
{
   const struct object *context = graph_parent(graph, block);

   if (block->size < GC_SLABS_SMALLEST || !block->is_ralloc || context->type == context_type())
      return false;
   return object_is_container(block)
             ? graph_container(graph, block)->kind == CONTAINER_GC_SLAB && block->parent
             : is_slab_of(context, block) && first_slot(block);
}
