#include "recorder/census/kept_types.h"

#include "recorder/census/rows.h"

PER_RUN struct kept_types kept_types;

static void
add(uint32_t type, uint64_t count, uint64_t bytes)
{
   if (type >= kept_types.all.count) {
      must(vector_reserve(&kept_types.all, type + 1));
      kept_types.all.count = type + 1;
   }
   kept_types.all.items[type].count += count;
   kept_types.all.items[type].bytes += bytes;
}

void
kept_types_add(const struct graph *graph)
{
   graph_foreach(graph, object) {
      if (!object_is_container(object)) {
         add(rows_type_of(graph, object), object->form == FORM_NAME ? 0 : object_count(object),
             object->size);
         continue;
      }
      struct census_row parts[ROWS_CONTAINER_PARTS] = {0};
      rows_split_container(graph_container(graph, object), object->size, parts);
      for (unsigned i = 0; i < ROWS_CONTAINER_PARTS; i++)
         add(parts[i].type, 0, parts[i].bytes);
   }
}
