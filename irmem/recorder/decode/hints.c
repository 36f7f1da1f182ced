#include "recorder/decode/hints.h"

/* Returns the id before that of the next block with the hint, or of the next inner object. */
static uint32_t
skip_blocks(const struct graph *graph, uint32_t id, uint16_t hint)
{
   const uint16_t *next = graph->hints.items + 1;

   for (uint64_t four; id + 4 <= graph->block_count; id += 4) {
      memcpy(&four, next + id, sizeof(four));
      if (four & hint * UINT64_C(0x0001000100010001))
         break;
   }
   while (id < graph->block_count && !(next[id] & hint))
      id++;
   return id;
}

/* Several at once, so that their cache misses overlap. */
static void
find_more(const struct graph *graph, struct hint_search *search)
{
   const size_t last =
      search->hint & HINTS_OF_INNER_OBJECTS ? graph->objects.count - 1 : graph->block_count;
   uint32_t id = search->last, count = 0;

   while (count < HINTS_AT_ONCE && (id = skip_blocks(graph, id, search->hint)) < last)
      search->ids[count++] = ++id;
   for (uint32_t i = 0; i < count; i++)
      object_prefetch(graph_object(graph, search->ids[i]));
   search->last = id;
   search->count = count;
   search->at = 0;
}

uint32_t
hints_next(const struct graph *graph, struct hint_search *search)
{
   if (search->at == search->count)
      find_more(graph, search);
   return search->count ? search->ids[search->at++] : 0;
}
