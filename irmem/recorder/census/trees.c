#include "recorder/census/trees.h"

static struct object *
object_or_null(const struct graph *graph, uint32_t id)
{
   return id ? graph_object(graph, id) : NULL;
}

static uint32_t
first_child_id(const struct graph *graph, uint32_t id)
{
   const struct object *object = graph_object(graph, id);

   if (id > graph->block_count)
      return 0;
   if (object_is_container(object) && graph_container(graph, object)->count)
      return graph_container(graph, object)->first;
   return graph->families.items[id].first_child;
}

static uint32_t
next_sibling_id(const struct graph *graph, uint32_t id)
{
   if (id <= graph->block_count)
      return graph->families.items[id].next_sibling;

   const uint32_t parent = graph_object(graph, id)->parent;
   if (id + 1 < graph->objects.count && graph_object(graph, id + 1)->parent == parent)
      return id + 1;
   return graph->families.items[parent].first_child;
}

struct object *
graph_first_child(const struct graph *graph, const struct object *object)
{
   return object_or_null(graph, first_child_id(graph, graph_id(graph, object)));
}

struct object *
graph_next_sibling(const struct graph *graph, const struct object *object)
{
   return object_or_null(graph, next_sibling_id(graph, graph_id(graph, object)));
}

struct object *
graph_next_below(const struct graph *graph, const struct object *root, const struct object *at,
                 bool descend)
{
   uint32_t id = graph_id(graph, at), next = descend ? first_child_id(graph, id) : 0;

   while (!next && id != graph_id(graph, root)) {
      next = next_sibling_id(graph, id);
      id = next ? id : graph_object(graph, id)->parent;
   }
   return object_or_null(graph, next);
}

struct object *
graph_root(const struct graph *graph, const struct object *object)
{
   uint32_t id = graph_id(graph, object);

   while (graph_object(graph, id)->parent)
      id = graph_object(graph, id)->parent;
   return graph_object(graph, id);
}

static void
join_family(const struct graph *graph, uint32_t id)
{
   struct family *family = &graph->families.items[graph_object(graph, id)->parent];

   ASSERT(id <= graph->block_count && graph_object(graph, id)->parent <= graph->block_count);
   graph->families.items[id].next_sibling = family->first_child;
   family->first_child = id;
}

/* Climbs from each block until it meets one that an earlier climb has passed, or else this one. */
static void
cut_cycles(struct graph *graph)
{
   id_list climbs = {0}; /* for each block, where the first climb that passed it began */

   must(vector_reserve(&climbs, graph->block_count + 1));
   for (uint32_t first = 1; first <= graph->block_count; first++) {
      for (uint32_t id = first; id && !climbs.items[id]; id = graph_object(graph, id)->parent) {
         struct object *block = graph_object(graph, id);
         climbs.items[id] = first;
         if (climbs.items[block->parent] == first) {
            block->parent = 0;
            graph_note(graph, "A ralloc tree has a cycle, which was cut to count it.");
         }
      }
   }
   vector_free(&climbs);
}

void
trees_link_all(struct graph *graph)
{
   cut_cycles(graph);
   for (uint32_t id = graph->block_count; id; id--) {
      if (graph_object(graph, id)->parent)
         join_family(graph, id);
   }
}

bool
trees_adopt(struct graph *graph, uint32_t parent, uint32_t root)
{
   struct object *adopted = graph_object(graph, root);
   if (!root || adopted->parent || parent > graph->block_count ||
       graph_root(graph, graph_object(graph, parent)) == adopted)
      return false;

   adopted->parent = parent;
   join_family(graph, root);
   return true;
}
