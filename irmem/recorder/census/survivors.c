#include "recorder/census/survivors.h"

#include "recorder/census/owners.h"
#include "recorder/census/trees.h"
#include "recorder/census/whole.h"

enum {
   MOST_NEW_BLOCKS = 64
};

struct update {
   struct graph *graph;
   id_list ids; /* by an object's old id; 0 if it is gone */
   uint32_t next_old, block_count, object_count;
   uint64_t heap_bytes, overhead_bytes;
   size_t new_count;
   struct new_block {
      struct block block;
      uint32_t id;
   } new[MOST_NEW_BLOCKS];
};

static void
match_block(void *data, const struct block *block)
{
   struct update *update = data;
   const struct graph *graph = update->graph;

   while (update->next_old <= graph->block_count &&
          graph_object(graph, update->next_old)->start < block->start)
      update->next_old++;

   const struct object *old =
      graph_object(graph, update->next_old <= graph->block_count ? update->next_old : 0);
   const uint32_t id = ++update->block_count;
   if (old->start == block->start && old->size == block->size && old->site == block->site)
      update->ids.items[update->next_old] = id;
   else if (update->new_count++ < MOST_NEW_BLOCKS)
      update->new[update->new_count - 1] = (struct new_block){*block, id};
   update->heap_bytes += block->size;
   update->overhead_bytes += blocks_overhead(block);
}

/* False if a block of some IR has gone, or a parent without its child. */
static bool
number_objects(struct update *update)
{
   const struct graph *graph = update->graph;
   uint32_t *ids = update->ids.items;

   update->object_count = update->block_count + 1;
   graph_foreach(graph, object) {
      const uint32_t id = graph_id(graph, object);
      if (graph_is_inner(graph, object) && ids[object->parent])
         ids[id] = update->object_count++;

      const struct owner *owner = graph_owner(graph, object);
      if (ids[id] ? object->parent && !ids[object->parent]
                  : owner->unit || owner->state != OWNER_PLAIN)
         return false;
   }
   return true;
}

static void
move(struct graph *graph, const uint32_t *ids, uint32_t id)
{
   struct object object = graph->objects.items[id];

   object.marks &= ~(OBJECT_CLAIMED | OBJECT_SLACK_CLAIMED | OBJECT_TREE_CLAIMED);
   object.parent = ids[object.parent];
   if (object.form == FORM_SINGLE)
      object.holder = ids[object.holder];
   if (object.form == FORM_NAME && !(object.named = ids[object.named]))
      object.form = FORM_SINGLE;
   graph->objects.items[ids[id]] = object;
}

/* The order stays the same, so none is written over before it has moved. */
static void
move_objects(struct graph *graph, const uint32_t *ids, uint32_t old_count)
{
   for (uint32_t id = 1; id < old_count; id++) {
      if (ids[id] && ids[id] <= id)
         move(graph, ids, id);
   }
   for (uint32_t id = old_count - 1; id; id--) {
      if (ids[id] > id)
         move(graph, ids, id);
   }
}

static void
renumber_the_rest(struct graph *graph, const uint32_t *ids)
{
   struct map handle_ids = {0};

   vector_foreach(&graph->containers, container) {
      container->object = ids[container->object];
      container->first = container->count ? ids[container->first] : graph->block_count + 1;
   }
   vector_foreach(&graph->owners, owner)
      owner->root = ids[owner->root];
   for (size_t i = 0; i < graph->handle_ids.capacity; i++) {
      const struct map_entry entry = graph->handle_ids.entries[i];
      if (ids[entry.key])
         *must(map_at(&handle_ids, ids[entry.key])) = entry.value;
   }
   map_free(&graph->handle_ids);
   graph->handle_ids = handle_ids;
}

static void
apply(struct update *update)
{
   struct graph *graph = update->graph;

   must(vector_reserve(&graph->objects, update->object_count));
   move_objects(graph, update->ids.items, graph->objects.count);
   graph->objects.count = update->object_count;
   graph->block_count = update->block_count;
   graph->heap_bytes = update->heap_bytes;
   graph->overhead_bytes = update->overhead_bytes;
   renumber_the_rest(graph, update->ids.items);

   for (const struct new_block *new = update->new; new < update->new + update->new_count; new ++) {
      struct object *block = graph_object(graph, new->id);
      *block = (struct object){
         .start = new->block.start, .size = new->block.size, .site = new->block.site};
      owners_add_plain(graph, block);
   }

   block_index_free(&graph->index);
   graph->index = (struct block_index){0};
   graph_foreach_block(graph, block)
      block_index_add_next(&graph->index, graph_id(graph, block),
                           (struct range){block->start, object_end(block)});
   must(vector_reserve(&graph->families, graph->block_count + 1));
   graph->families.count = graph->block_count + 1;
   memset(graph->families.items, 0, graph->families.count * sizeof(struct family));
   trees_link_all(graph);
}

bool
survivors_update(struct graph *graph)
{
   static struct update update;

   ASSERT(graph->whole);
   update = (struct update){.graph = graph, .next_old = 1};
   must(vector_reserve(&update.ids, graph->objects.count));
   whole_visit(match_block, &update);

   const bool holds = update.new_count <= MOST_NEW_BLOCKS && number_objects(&update);
   if (holds)
      apply(&update);
   vector_free(&update.ids);
   return holds;
}
