#include "decode/hints.h"

/* Several at once, so that their cache misses overlap. */
static void
find_more(const struct graph *graph, struct hint_search *search)
{
   const size_t last =
      search->hint & HINTS_OF_INNER_OBJECTS ? graph->objects.count - 1 : graph->block_count;
   uint32_t id = search->last, count = 0;

   while (count < HINTS_AT_ONCE && id < last) {
      if (++id > graph->block_count || graph->hints.items[id] & search->hint)
         search->ids[count++] = id;
   }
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
