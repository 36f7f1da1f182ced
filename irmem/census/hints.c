#include "census/hints.h"

#include "census/fetch.h"
#include "census/mesa/mesa.h"
#include "census/peek.h"
#include "census/rtti.h"

void
hints_note(struct graph *graph, struct object *block)
{
   const bool is_readable = block->is_ralloc || !peek_start_is_guarded(block->start, block->size);
   const uintptr_t word = is_readable ? object_word(block, 0) : 0;
   unsigned hints = mesa_hints(block);

   /* A linear buffer can start with its first object. */
   block->type = hints & HINT_CONTAINER ? 0 : rtti_known_type(word);
   if (block->type)
      hints |= HINT_VTABLE;
   else if (rtti_could_be_vtable(word))
      hints |= HINT_VTABLE | HINT_NEW_VTABLE;
   graph->hints.items[graph_id(graph, block)] = hints;
}

static bool
none_of_next_eight(const struct graph *graph, const struct hinted *hinted)
{
   uint64_t hints[2];

   if (hinted->last + 8 > graph->block_count)
      return false;
   memcpy(hints, &graph->hints.items[hinted->last + 1], sizeof(hints));
   return !((hints[0] | hints[1]) & hinted->hint * 0x0001000100010001);
}

void
hints_find_more(const struct graph *graph, struct hinted *hinted)
{
   const size_t last =
      hinted->hint & HINTS_OF_INNER_OBJECTS ? graph->objects.count - 1 : graph->block_count;

   hinted->at = hinted->count = 0;
   while (hinted->count < HINTS_AT_ONCE && hinted->last < last) {
      if (none_of_next_eight(graph, hinted)) {
         hinted->last += 8;
         continue;
      }
      const uint32_t id = ++hinted->last;
      if (id > graph->block_count || graph->hints.items[id] & hinted->hint) {
         __builtin_prefetch(graph_object(graph, id));
         hinted->ids[hinted->count++] = id;
      }
   }
   for (uint32_t i = 0; i < hinted->count && !hinted->seldom_reads; i++)
      fetch_block(graph_object(graph, hinted->ids[i]));
}
