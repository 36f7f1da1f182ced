#include "runtime/learn.h"

#include "base/must.h"
#include "record/makers.h"

#include <stdio.h>

static bool
is_carved(uint32_t site)
{
   return tables_site(site)->kind == SITE_CARVED;
}

/* With libralloc these have sites of their own, but the ledger knows only their container. */
static void
learn_from_carvings(const struct graph *graph)
{
   graph_foreach(graph, object) {
      if (!graph_is_inner(graph, object) || !object->site || !is_carved(object->site))
         continue;
      const struct object *container = graph_find_block(graph, object->start);
      if (container && container->site)
         makers_teach(container->site, rows_type_of(graph, object),
                      object->form == FORM_NAME ? 0 : object_count(object), object->size);
   }
}

void
learn_from_census(const struct graph *graph, const struct rows *rows)
{
   types_publish();
   for (uint32_t site = 1; site < rows->sites.bytes / sizeof(struct site_rows); site++) {
      if (rows->sites.items[site].first)
         makers_count_blocks(site, tables_account(site)->blocks);
   }
   vector_foreach(&rows->all, row) {
      if (row->site && !is_carved(row->site))
         makers_teach(row->site, row->type, row->count, row->bytes + row->name_bytes);
   }
   if (tables_have_tagged_sites)
      learn_from_carvings(graph);

   vector_foreach(&graph->allocator_frames, frame)
      must(ledger_intern(&ledger.allocator_frames, *frame + 1, frame));
   if (*graph->compiler)
      snprintf(ledger.header->compiler, sizeof(ledger.header->compiler), "%s", graph->compiler);
}
