#include "recorder/census/validate.h"

#define REQUIRE(condition)                                                                         \
   do {                                                                                            \
      if (!(condition))                                                                            \
         return #condition;                                                                        \
   } while (0)

static const char *
validate_container(const struct graph *graph, const struct object *block)
{
   REQUIRE(block->container < graph->containers.count && !graph_is_inner(graph, block));
   const struct container *container = graph_container(graph, block);
   REQUIRE(container->object == graph_id(graph, block));
   REQUIRE(container->control <= container->top && container->top <= block->size);
   REQUIRE(container->first > graph->block_count &&
           container->first + container->count <= graph->objects.count);

   uintptr_t end = block->start + container->control;
   uint64_t used = 0;
   for (uint32_t i = 0; i < container->count; i++) {
      const struct object *inner = graph_object(graph, container->first + i);
      REQUIRE(inner->parent == container->object && inner->start >= end);
      end = inner->form == FORM_BUNDLE ? end : object_end(inner);
      used += inner->size;
   }
   REQUIRE(end <= block->start + container->top && used == container->used);
   return NULL;
}

static const char *
validate_object(const struct graph *graph, const struct object *object)
{
   REQUIRE(object->payload <= object->size || object->form == FORM_BUNDLE);
   REQUIRE(object->type <= types_all.count && object->site <= ledger.sites.count);
   REQUIRE(object->parent <= graph->block_count);
   REQUIRE(object->owner && object->owner < graph->owners.count);
   if (graph_is_inner(graph, object))
      REQUIRE(object_is_container(graph_parent(graph, object)));
   else
      REQUIRE(graph_find_block(graph, object->start) == object);

   if (object->form == FORM_NAME)
      REQUIRE(object->named && object->named < graph->objects.count);
   if (object->form == FORM_SINGLE)
      REQUIRE(object->holder < graph->objects.count);
   if (object->form == FORM_BUNDLE)
      REQUIRE(object->bundled && graph_is_inner(graph, object));
   return object_is_container(object) ? validate_container(graph, object) : NULL;
}

/* Walks from the roots meet each object once, so there is no cycle and no stray child. */
static const char *
validate_trees(const struct graph *graph)
{
   size_t met = 1;

   graph_foreach_block(graph, root) {
      if (root->parent)
         continue;
      graph_foreach_below(graph, root, object) {
         REQUIRE(++met <= graph->objects.count);
         const struct object *child = graph_first_child(graph, object);
         REQUIRE(!child || graph_parent(graph, child) == object);
      }
   }
   REQUIRE(met == graph->objects.count);
   return NULL;
}

const char *
validate_graph(const struct graph *graph)
{
   uint64_t bytes = 0;

   graph_foreach(graph, object) {
      const char *fault = validate_object(graph, object);
      if (fault)
         return fault;
      bytes += graph_own_bytes(graph, object);
   }
   REQUIRE(bytes == graph->heap_bytes);
   vector_foreach(&graph->owners, owner)
      REQUIRE(owner->root < graph->objects.count && owner->unit < graph->units.count &&
              owner->ir < IR_KIND_LIMIT);
   return validate_trees(graph);
}
