#include "census/fetch.h"

enum {
   SMALLEST_TREE = 8,
   LARGEST_TREE =
      1 << 13,       /* the start of a larger one would be gone again by the time it is read */
   MOST_BYTES = 256, /* of one block */
   LINE = 64,
};

static void
fetch_lines(const struct object *object, size_t most)
{
   const uintptr_t start = object_address(object);
   const uintptr_t end = start + (object_length(object) < most ? object_length(object) : most);

   for (uintptr_t at = start / LINE * LINE; at < end; at += LINE)
      __builtin_prefetch((const void *)at);
}

void
fetch_queue_whole(const struct graph *graph, const uint32_t *ids, size_t at, size_t count)
{
   if (at + FETCH_FAR < count)
      __builtin_prefetch(graph_object(graph, ids[at + FETCH_FAR]));
   if (at + FETCH_NEAR < count && !graph_object(graph, ids[at + FETCH_NEAR])->is_container)
      fetch_lines(graph_object(graph, ids[at + FETCH_NEAR]), 4 * MOST_BYTES);
}

static uint32_t
first_child_at(const struct graph *graph, const uint32_t *ids, size_t at, size_t count)
{
   return at < count && ids[at] <= graph->block_count ? graph->families.items[ids[at]].first_child
                                                      : 0;
}

void
fetch_queue_families(const struct graph *graph, const uint32_t *ids, size_t at, size_t count)
{
   const size_t furthest = at + FETCH_FAR + FETCH_NEAR;
   const uint32_t far = first_child_at(graph, ids, at + FETCH_FAR, count);
   const uint32_t near = first_child_at(graph, ids, at + FETCH_NEAR, count);

   fetch_queue(graph, ids, at + FETCH_NEAR, count);
   if (furthest < count && ids[furthest] <= graph->block_count)
      __builtin_prefetch(&graph->families.items[ids[furthest]]);
   __builtin_prefetch(graph_object(graph, far));
   __builtin_prefetch(&graph->families.items[far]);
   fetch_contents(graph_object(graph, near));
   __builtin_prefetch(graph_object(graph, graph->families.items[near].next_sibling));
}

/* A list starts with its length, and is found by `tree_lists`. Meanwhile a root's `link` has the
 * end of its list. */
void
fetch_list_trees(struct graph *graph)
{
   size_t end = 0;
   graph_foreach_block(graph, root) {
      const uint32_t size = root->link;
      root->link = 0;
      if (size >= SMALLEST_TREE && size <= LARGEST_TREE) {
         root->link = *must(map_at(&graph->tree_lists, graph_id(graph, root))) = ++end;
         must(vector_reserve(&graph->tree_blocks, end + size));
         graph->tree_blocks.items[end - 1] = size;
         end += size;
      }
   }

   graph_foreach_block(graph, block) {
      __builtin_prefetch(graph_object(graph, fetch_ahead(graph, block)->owner), 1);
      struct object *root = graph_object(graph, block->owner);
      if (root->link)
         graph->tree_blocks.items[root->link++] = graph_id(graph, block);
      block->owner = 0;
   }
   for (size_t i = 0; i < graph->tree_lists.capacity; i++)
      graph_object(graph, graph->tree_lists.entries[i].key)->link = 0;
}

static size_t
fetch_objects(const struct graph *graph, const struct object *root, const uint32_t **ids)
{
   const uint32_t list = map_get(&graph->tree_lists, graph_id(graph, root));
   if (!list)
      return 0;

   *ids = &graph->tree_blocks.items[list];
   for (size_t i = 0; i < (*ids)[-1]; i++) {
      __builtin_prefetch(graph_object(graph, (*ids)[i]));
      __builtin_prefetch(&graph->families.items[(*ids)[i]]);
   }
   return (*ids)[-1];
}

void
fetch_tree(const struct graph *graph, const struct object *root)
{
   const uint32_t *ids;
   fetch_objects(graph, root, &ids);
}

void
fetch_tree_contents(const struct graph *graph, const struct object *root)
{
   const uint32_t *ids;
   const size_t count = fetch_objects(graph, root, &ids);

   for (size_t i = 0; i < count; i++) {
      const struct object *block = graph_object(graph, ids[i]);
      fetch_lines(block, MOST_BYTES);
      __builtin_prefetch((const void *)blocks_word(object_address(block)));
   }
}
