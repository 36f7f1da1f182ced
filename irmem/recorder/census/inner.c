#include "recorder/census/inner.h"

enum {
   BUNDLE_LIMIT = 8 /* for one container */
};

void
inner_add_container(struct graph *graph, uint32_t block, enum container_kind kind, size_t control,
                    size_t top)
{
   struct object *object = graph_object(graph, block);
   size_t size = object->size < UINT32_MAX ? object->size : UINT32_MAX;

   control = control < size ? control : size;
   top = top < control ? control : top < size ? top : size;
   ASSERT(!object_is_container(object) && block <= graph->block_count);
   object->form = FORM_CONTAINER;
   object->container = graph->containers.count;
   *must(vector_push(&graph->containers)) =
      (struct container){block, graph->objects.count, 0, control, top, 0, UINT32_MAX, kind};
}

struct object *
inner_add(struct graph *graph, uintptr_t start, size_t size, size_t payload)
{
   struct container *container = &graph->containers.items[graph->containers.count - 1];
   const struct object block = *graph_object(graph, container->object);
   const struct object *last = graph_object(graph, graph->objects.count - 1);
   uintptr_t lowest =
      container->count ? object_end(last) : (uintptr_t)block.start + container->control;
   uintptr_t top = (uintptr_t)block.start + container->top;

   if (start < lowest || start > top || size > top - start || payload > size || payload > UINT8_MAX)
      return NULL;

   struct object *object = must(vector_push(&graph->objects));
   *object = (struct object){.start = start,
                             .size = size,
                             .payload = payload,
                             .site = block.site,
                             .is_ralloc = true,
                             .parent = container->object};
   container->count++;
   container->used += size;
   return object;
}

void
inner_drop_container(struct graph *graph)
{
   const struct container *container = &graph->containers.items[--graph->containers.count];
   struct object *block = graph_object(graph, container->object);

   graph->objects.count = container->first;
   block->form = FORM_SINGLE;
   block->holder = 0;
}

/* False if the node stays as it is. */
static bool
add_to_bundle(struct object *bundles, uint32_t *count, const struct object *node, uintptr_t start)
{
   if (!(node->marks & OBJECT_PLAIN))
      return false;

   struct object *bundle = bundles;
   while (bundle < bundles + *count && bundle->type != node->type)
      bundle++;
   if (bundle == bundles + BUNDLE_LIMIT)
      return false;
   if (bundle == bundles + *count) {
      *bundle = *node;
      bundle->start = start;
      bundle->size = 0;
      bundle->form = FORM_BUNDLE;
      bundle->bundled = 0;
      ++*count;
   }
   bundle->size += node->size;
   bundle->bundled++;
   return true;
}

void
inner_bundle(struct graph *graph, size_t first)
{
   struct container *const end = graph->containers.items + graph->containers.count;

   for (struct container *container = graph->containers.items + first; container < end;
        container++) {
      const uintptr_t start = graph_object(graph, container->object)->start + container->control;
      const struct object *old = graph_object(graph, container->first);
      struct object bundles[BUNDLE_LIMIT];
      uint32_t bundle_count = 0, kept = 0;

      if (container > graph->containers.items + first)
         container->first = container[-1].first + container[-1].count;
      struct object *objects = graph_object(graph, container->first);
      for (uint32_t i = 0; i < container->count; i++) {
         if (!add_to_bundle(bundles, &bundle_count, &old[i], start))
            objects[kept++] = old[i];
      }
      memmove(objects + bundle_count, objects, kept * sizeof(*objects));
      memcpy(objects, bundles, bundle_count * sizeof(*objects));
      container->count = bundle_count + kept;
   }
   if (first < graph->containers.count)
      graph->objects.count = end[-1].first + end[-1].count;
}
