#include "runtime/inquiry.h"

#include "census/helper.h"
#include "runtime/rest.h"

static void
settle(void *data)
{
   struct inquiry *inquiry = data;

   census_find_owners(&inquiry->graph);
   if (inquiry->graph.whole)
      rest_spare_trees_being_freed(&inquiry->graph, inquiry->is_freeing);
   census_settle(&inquiry->graph, inquiry->rest);
   ledger_open(&inquiry->page, &inquiry->graph);
}

static void
type_rest(void *graph)
{
   census_type_rest(graph);
}

static void
type_and_settle(void *data)
{
   struct inquiry *inquiry = data;

   census_type_rest(&inquiry->graph);
   settle(inquiry);
}

static void
judge(void *data)
{
   struct inquiry *inquiry = data;
   struct graph *graph = &inquiry->graph;
   struct ledger_page *page = &inquiry->page;

   check_run(&(struct check){.graph = graph,
                             .findings = &inquiry->findings,
                             .run_findings = &ledger_findings,
                             .verdicts = page->verdicts.items,
                             .exiting = inquiry->exiting,
                             .reach = inquiry->looks_for_leaks ? &inquiry->reach : NULL});
   ledger_enter(page, graph);

   /* See postpone.h. */
   for (size_t i = 1; i < graph->shaders.count; i++) {
      if (page->lines.items[i].id && page->lines.items[i].judged)
         blocks_set_tripwire(graph->shaders.items[i].source, false);
   }
}

static void
find_leaks(void *reach)
{
   reach_finish(reach);
}

static void
sum_rows(void *data)
{
   struct inquiry *inquiry = data;
   rows_sum(&inquiry->rows, &inquiry->graph, inquiry->page.column.items);
}

void
inquiry_run(struct inquiry *inquiry, uintptr_t stack_top)
{
   const size_t blocks = inquiry->graph.block_count;

   if (inquiry->looks_for_leaks) {
      reach_begin(&inquiry->reach, &inquiry->graph, stack_top);
      helper_run(blocks, (struct job){type_and_settle, inquiry},
                 (struct job){find_leaks, &inquiry->reach});
   } else {
      helper_run(blocks, (struct job){settle, inquiry}, (struct job){type_rest, &inquiry->graph});
   }
   rows_prepare(&inquiry->graph);
   helper_run(blocks, (struct job){judge, inquiry}, (struct job){sum_rows, inquiry});
}

void
inquiry_run_rules(struct inquiry *inquiry)
{
   type_and_settle(inquiry);
   judge(inquiry);
}

void
inquiry_free(struct inquiry *inquiry)
{
   vector_free(&inquiry->reach.lost);
   rows_free(&inquiry->rows);
   check_free_findings(&inquiry->findings);
   ledger_close(&inquiry->page);
   graph_free(&inquiry->graph);
}
