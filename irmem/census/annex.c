#include "census/annex.h"

void
annex_open(struct graph *graph, struct annex annexes[2], struct room each)
{
   must(vector_reserve(&graph->objects, graph->objects.count + 2 * each.objects));
   must(vector_reserve(&graph->containers, graph->containers.count + 2 * each.containers));

   struct room start = {graph->objects.count, graph->containers.count};
   for (struct annex *annex = annexes; annex < annexes + 2; start = annex++->end) {
      *annex = (struct annex){
         *graph, start, {start.objects + each.objects, start.containers + each.containers}};
      annex->graph.objects.count = start.objects;
      annex->graph.containers.count = start.containers;
      annex->graph.notes = (__typeof__(graph->notes)){0};
   }
   for (int i = 0; i < 2; i++)
      annexes[i].graph.hidden_containers =
         (struct range){annexes[!i].start.containers, annexes[!i].end.containers};
   graph->hidden_containers = (struct range){graph->containers.count, start.containers};
}

static void
append(struct graph *graph, struct annex *annex)
{
   const size_t objects = annex->graph.objects.count - annex->start.objects;

   for (size_t i = annex->start.containers; i < annex->graph.containers.count; i++) {
      struct container container = graph->containers.items[i];
      container.first -= annex->start.objects - graph->objects.count;
      if (i != graph->containers.count)
         graph_object(graph, container.object)->link = graph->containers.count;
      graph->containers.items[graph->containers.count++] = container;
   }
   if (annex->start.objects != graph->objects.count)
      memmove(graph_object(graph, graph->objects.count), graph_object(graph, annex->start.objects),
              objects * sizeof(struct object));
   graph->objects.count += objects;

   graph->shared_stacks |= annex->graph.shared_stacks;
   for (size_t i = 0; i < annex->graph.notes.count; i++)
      graph_note(graph, annex->graph.notes.items[i]);
   vector_free(&annex->graph.notes);
}

void
annex_close(struct graph *graph, struct annex annexes[2])
{
   append(graph, &annexes[0]);
   append(graph, &annexes[1]);
   graph->hidden_containers = (struct range){0};
}
