/* A gc_ctx is an array of circular lists, some of which are always empty. Its slabs are its
 * children. Each has control data and then slots of one size. The control data has a pointer to the
 * context, a pointer to the first slot that was never used, and the number of live slots. A slot
 * starts with its own offset in the slab, which shows where the slots start and how long they are.
 */
#include "recorder/decode/mesa/gc_slabs.h"

#include "recorder/census/inner.h"
#include "recorder/census/not_understood.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/layout.h"

enum {
   /* These only bound a search. */
   CONTEXT_REACH = 96 * WORD,
   CONTROL_REACH = 256,
   LONGEST_SLOT = 2048,

   SLOT_ALIGNMENT = 8,
   SLOT_IN_USE = 1,
   PADDED_TO_8 = 0x84,
   LINE = 64,
};

const char gc_slabs_unknown[] = "the layout of gc slabs could not be learned";

static const uint32_t debug_canary = 0xAF6B5B72;

/* Each slab confirms this layout: its slots must lead to its top, and agree with its count. */
struct slot_header {
   uint16_t slab_offset;
   uint8_t bucket, flags;
};

/* In bytes from the program's pointer to a slab. */
struct slots {
   size_t first, step, top;
};

static size_t
canary_size(const struct object *block, size_t slot)
{
   return object_u32(block, slot) == debug_canary ? sizeof(debug_canary) : 0;
}

static struct slot_header
header_at(const struct object *block, size_t slot)
{
   struct slot_header header = {0};

   object_read(block, slot + canary_size(block, slot), &header, sizeof(header));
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

/* The highest offset below `end` that the slab's first `control` bytes point to, or 0. */
static size_t
highest_pointed_to(const struct object *slab, size_t control, size_t end)
{
   size_t highest = 0;

   for (size_t at = 0; at < control; at += WORD) {
      const size_t offset = object_word(slab, at) - object_address(slab);
      highest = offset < end && offset > highest ? offset : highest;
   }
   return highest;
}

/* Whether a slot starts here, of the same size as the first. */
static bool
is_like(const struct object *slab, size_t slot, size_t first)
{
   return header_at(slab, slot).slab_offset == slot &&
          header_at(slab, slot).bucket == header_at(slab, first).bucket;
}

/* How many slots are live, or -1 if they do not lead to the top. */
static int
count_live(const struct object *slab, struct slots slots)
{
   size_t slot = slots.first;
   int live = 0;

   for (; slot < slots.top; slot += slots.step) {
      if (!is_like(slab, slot, slots.first))
         return -1;
      live += header_at(slab, slot).flags & SLOT_IN_USE;
   }
   return slot == slots.top ? live : -1;
}

/* Whether as many slots are live as the slab says. */
static bool
confirm_count(const struct object *slab, struct slots slots, int live)
{
   struct field *count = &mesa_layout_of(slab)->slab_live_count;

   /* A count of 0 is found anywhere, but then a list of free slots must start in the slab. */
   if (live < 0 || (!live && highest_pointed_to(slab, slots.first, slots.top) < slots.first))
      return false;
   field_learn(count, at, 0, slots.first, 2, live && (uint16_t)object_u32(slab, at) == live);
   return (uint16_t)object_u32(slab, field_offset(count)) == live;
}

/* The layout of the slabs before it is tried first. A search of each of thousands would now and
 * then take the low bytes of a pointer for a header. */
static bool
find_slots(const struct object *slab, struct slots *slots)
{
   struct mesa_layout *layout = mesa_layout_of(slab);
   size_t first = layout->slab_first_slot;

   *slots = (struct slots){first, layout->slot_sizes[header_at(slab, first).bucket],
                           highest_pointed_to(slab, first, object_length(slab) + 1)};
   if (slots->step && confirm_count(slab, *slots, count_live(slab, *slots)))
      return true;

   for (first = 2 * WORD; first <= CONTROL_REACH; first += SLOT_ALIGNMENT) {
      if (header_at(slab, first).slab_offset != first)
         continue;
      *slots = (struct slots){first, 0, highest_pointed_to(slab, first, object_length(slab) + 1)};

      /* Data in the first object can read like a header, but it leads to no further one. */
      int live = -1;
      while (live < 0 && slots->step < LONGEST_SLOT && first + slots->step < slots->top) {
         slots->step += SLOT_ALIGNMENT;
         live = count_live(slab, *slots);
      }
      if (confirm_count(slab, *slots, live)) {
         layout->slab_first_slot = first;
         layout->slot_sizes[header_at(slab, first).bucket] = slots->step;
         return true;
      }
   }
   return false;
}

static bool
decode_slab(struct graph *graph, uint32_t id)
{
   const struct object slab = *graph_object(graph, id);
   struct slots slots;
   if (!find_slots(&slab, &slots))
      return false;

   inner_add_container(graph, id, CONTAINER_GC_SLAB, slab.payload + slots.first,
                       slab.payload + slots.top);
   for (size_t slot = slots.first; slot < slots.top; slot += slots.step) {
      if (header_at(&slab, slot).flags & SLOT_IN_USE)
         inner_add(graph, object_address(&slab) + slot, slots.step, object_offset(&slab, slot));
   }
   mesa_layout_of(&slab)->slabs_read++;
   graph->shared_stacks = true;
   return true;
}

/* A slab that a thread is just changing cannot be read either, but few are. */
static void
note_unread(const struct graph *graph, struct object *slab)
{
   struct mesa_layout *layout = mesa_layout_of(slab);

   if (++layout->slabs_unread <= (graph->is_sample ? 4 : 0) + layout->slabs_read / 8)
      return;
   not_understood_add(gc_slabs_unknown);
   object_set_type(slab, types_intern("gc slab, not understood", TYPE_OVERHEAD), 0);
}

static void
prefetch_slabs(const struct graph *graph, const struct object *context)
{
   graph_foreach_child(graph, context, slab) {
      const size_t top = highest_pointed_to(slab, LINE, object_length(slab) + 1);
      for (size_t offset = LINE; offset < top; offset += LINE)
         __builtin_prefetch((const void *)(object_address(slab) + offset), 0, 2);
   }
}

static uint16_t
context_type(void)
{
   static uint16_t type;
   return type ? type : (type = types_intern("gc_ctx", TYPE_OVERHEAD));
}

size_t
gc_slabs_empty_lists(const struct object *block)
{
   size_t count = 0;

   for (size_t at = 0; at < object_length(block) && at < CONTEXT_REACH; at += WORD) {
      const uintptr_t head = object_address(block) + at;
      count += object_word(block, at) == head && object_word(block, at + WORD) == head;
   }
   return count;
}

uint32_t
gc_slabs_context_of(const struct graph *graph, const struct object *object)
{
   for (size_t at = 0; at < object_length(object); at += WORD) {
      const struct object *child = graph_pointee(graph, object, at);
      if (child && graph_parent(graph, child) == object && !object_is_container(child) &&
          gc_slabs_empty_lists(child))
         return graph_id(graph, child);
   }
   return 0;
}

bool
gc_slabs_decode(struct graph *graph, uint32_t context)
{
   bool are_understood = true;

   object_set_type(graph_object(graph, context), context_type(), 0);
   prefetch_slabs(graph, graph_object(graph, context));
   for (uint32_t id = graph->families.items[context].first_child; id;
        id = graph->families.items[id].next_sibling) {
      struct object *child = graph_object(graph, id);
      if (object_is_container(child) ||
          (child->site && tables_site(child->site)->kind != SITE_MALLOC) || decode_slab(graph, id))
         continue;
      /* An object too large for a slab has the same header as a slot. */
      if (field_points_to(child, graph_object(graph, context))) {
         note_unread(graph, child);
         are_understood = false;
      } else if (object_length(child) > SLOT_ALIGNMENT) {
         child->payload += object_offset(child, 0);
      }
   }
   return are_understood;
}

/* Other structures have a few lists, and children that point back. Only a gc_ctx has many. */
static bool
has_slab(const struct graph *graph, const struct object *context)
{
   const bool is_all_lists = object_length(context) >= 32 * WORD &&
                             gc_slabs_empty_lists(context) >= object_length(context) / WORD / 8;
   struct slots slots;

   graph_foreach_child(graph, context, child) {
      if (object_is_container(child)
             ? graph_container(graph, child)->kind == CONTAINER_GC_SLAB
             : find_slots(child, &slots) || (is_all_lists && field_points_to(child, context)))
         return true;
   }
   return false;
}

void
gc_slabs_find_strays(struct graph *graph, id_list *contexts)
{
   hints_foreach(graph, HINT_GC_CONTEXT, id) {
      if (graph_object(graph, id)->type != context_type() &&
          has_slab(graph, graph_object(graph, id)))
         *must(vector_push(contexts)) = id;
   }
}
