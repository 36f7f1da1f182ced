#include "census/graph.h"

#include "census/peek.h"
#include "record/modules.h"

enum {
   PAGE_SHIFT = BLOCK_PAGE_SHIFT,
   STRETCH_GAP = 1 << 20, /* blocks that are further apart start a new stretch of pages */
   BUNDLE_LIMIT = 8,
   PULLED_REACH = 1 << 16,
};

void
graph_init(struct graph *graph, bool whole)
{
   *graph = (struct graph){.whole = whole};
   must(vector_push(&graph->objects));
   must(vector_push(&graph->families));
   must(vector_push(&graph->owners));
   must(vector_push(&graph->shaders));
}

void
graph_free(struct graph *graph)
{
   vector_free(&graph->objects);
   vector_free(&graph->families);
   vector_free(&graph->hints);
   vector_free(&graph->containers);
   vector_free(&graph->owners);
   vector_free(&graph->shaders);
   vector_free(&graph->tracers);
   vector_free(&graph->notes);
   vector_free(&graph->allocator_frames);
   vector_free(&graph->stretches);
   vector_free(&graph->pages);
   map_free(&graph->pulled);
   vector_free(&graph->tree_blocks);
   map_free(&graph->tree_lists);
}

static void
index_pulled(struct graph *graph, const struct block *block)
{
   *must(map_at(&graph->pulled, block->start)) = graph->block_count;
   if (graph->block_count == 1 || block->start < graph->extent.start)
      graph->extent.start = block->start;
   if (block->start + block->size > graph->extent.end)
      graph->extent.end = block->start + block->size;
   if (block->size > graph->largest_pulled)
      graph->largest_pulled = block->size < PULLED_REACH ? block->size : PULLED_REACH;
}

struct object *
graph_add_block(struct graph *graph, const struct block *block)
{
   struct object *object = must(vector_push(&graph->objects));
   *object = (struct object){.start = block->start, .size = block->size, .site = block->site};
   must(vector_push(&graph->families));
   graph->block_count++;
   must(vector_reserve(&graph->hints, graph->block_count + 1));
   index_pulled(graph, block);
   return object;
}

void
graph_add_blank_blocks(struct graph *graph, uint32_t count)
{
   graph->block_count = count;
   graph->objects.count = graph->families.count = count + 1;
   must(vector_reserve(&graph->objects, graph->objects.count));
   must(vector_reserve(&graph->families, graph->objects.count));
   must(vector_reserve(&graph->hints, graph->objects.count));
}

/* For each page of a stretch, `pages` has the number of blocks that start below it. */
void
graph_index_blocks(struct graph *graph)
{
   struct stretch *stretch = NULL;

   graph_foreach_block(graph, block) {
      if (!stretch || block->start - stretch->end > STRETCH_GAP) {
         stretch = must(vector_push(&graph->stretches));
         stretch->start = (uintptr_t)block->start >> PAGE_SHIFT << PAGE_SHIFT;
         stretch->first_page = graph->pages.count;
      }
      stretch->end = (uintptr_t)block->start + block->size;
      size_t own_page = stretch->first_page + ((block->start - stretch->start) >> PAGE_SHIFT);
      size_t last_page = stretch->first_page + ((stretch->end - stretch->start) >> PAGE_SHIFT);
      while (graph->pages.count <= last_page) {
         const bool is_past_start = graph->pages.count > own_page;
         *must(vector_push(&graph->pages)) = graph_id(graph, block) - 1 + is_past_start;
      }
      if (stretch->end - stretch->start >= graph->extent.end - graph->extent.start) {
         graph->extent = (struct range){stretch->start, stretch->end};
         graph->main_first_page = stretch->first_page;
      }
   }
}

/* The last of `count` objects that starts at or below the address, if it also covers it. */
static inline struct object *
search(struct object *objects, size_t count, uintptr_t address)
{
   for (; count > 1; count -= count / 2)
      objects += objects[count / 2].start <= address ? count / 2 : 0;
   return count && address - objects->start <= objects->size ? objects : NULL;
}

/* The entry in `pages` for an address outside the main stretch, or NULL. */
__attribute__((noinline)) static const uint32_t *
find_other_page(const struct graph *graph, uintptr_t address)
{
   const struct stretch *stretch = graph->stretches.items;
   size_t count = graph->stretches.count;
   if (!count || address < stretch->start || address > stretch[count - 1].end)
      return NULL;
   for (; count > 1; count -= count / 2)
      stretch += stretch[count / 2].start <= address ? count / 2 : 0;
   if (address > stretch->end)
      return NULL;
   return &graph->pages.items[stretch->first_page + ((address - stretch->start) >> PAGE_SHIFT)];
}

uint32_t
graph_block_at_or_below(const struct graph *graph, uintptr_t address)
{
   const uintptr_t offset = address - graph->extent.start;
   const bool is_in_extent =
      offset <= graph->extent.end - graph->extent.start && graph->block_count;

   if (!graph->whole) {
      const uintptr_t start = is_in_extent ? blocks_previous(address, graph->largest_pulled) : 0;
      return start ? map_get(&graph->pulled, start) : 0;
   }

   const uint32_t *page = is_in_extent
                             ? &graph->pages.items[graph->main_first_page + (offset >> PAGE_SHIFT)]
                             : find_other_page(graph, address);
   const uint32_t id = page ? *page + blocks_count_in_page(address) : 0;
   return id <= graph->block_count ? id : 0;
}

struct object *
graph_find_block(const struct graph *graph, uintptr_t address)
{
   const uint32_t id = graph_block_at_or_below(graph, address);
   return id ? search(graph_object(graph, id), 1, address) : NULL;
}

static struct object *
find_inner(const struct graph *graph, struct container *container, uintptr_t address)
{
   struct object *const first = graph_object(graph, container->first);
   struct object *inner = first + (container->last_found + 1);

   if (inner >= first + container->count || address - inner->start >= inner->size ||
       inner->marks & OBJECT_BUNDLE)
      inner = search(first, container->count, address);
   if (!inner || address - inner->start >= inner->size || inner->marks & OBJECT_BUNDLE)
      return NULL;
   container->last_found = inner - first;
   return inner;
}

struct object *
graph_find(const struct graph *graph, uintptr_t address)
{
   struct object *block = graph_find_block(graph, address);
   const struct range hidden = graph->hidden_containers;
   struct object *inner =
      block && block->is_container && block->link - hidden.start >= hidden.end - hidden.start
         ? find_inner(graph, graph_container(graph, block), address)
         : NULL;
   return inner ? inner : block;
}

struct object *
graph_object_at(const struct graph *graph, uintptr_t address)
{
   struct object *object = graph_find(graph, address);
   return object && object_address(object) == address ? object : NULL;
}

bool
graph_read_text(const struct graph *graph, uintptr_t address, char *text, size_t room)
{
   const struct object *block = graph_find_block(graph, address);
   size_t length = 0;

   if (block) {
      length = block->start + block->size - address;
      length = peek_block(block->start, block->size, address - block->start, text,
                          length < room ? length : room - 1);
   } else if (modules_find(address)) {
      length = peek(address, text, room - 1);
   }
   text[length] = '\0';
   return length;
}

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
   if (object->is_container && graph_container(graph, object)->count)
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

void
graph_add_container(struct graph *graph, uint32_t block, enum container_kind kind, size_t control,
                    size_t top)
{
   struct object *object = graph_object(graph, block);
   size_t size = object->size < UINT32_MAX ? object->size : UINT32_MAX;

   control = control < size ? control : size;
   top = top < control ? control : top < size ? top : size;
   /* In this order for the other annex, which may come across the block. */
   object->link = graph->containers.count;
   atomic_thread_fence(memory_order_release);
   object->is_container = true;
   *must(vector_push(&graph->containers)) =
      (struct container){block, graph->objects.count, 0, control, top, 0, UINT32_MAX, kind};
}

struct object *
graph_add_inner(struct graph *graph, uintptr_t start, size_t size, size_t payload)
{
   struct container *container = &graph->containers.items[graph->containers.count - 1];
   const struct object block = *graph_object(graph, container->object);
   const struct object *last = graph_object(graph, graph->objects.count - 1);
   uintptr_t lowest = container->count ? (uintptr_t)last->start + last->size
                                       : (uintptr_t)block.start + container->control;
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
graph_drop_container(struct graph *graph)
{
   const struct container *container = &graph->containers.items[--graph->containers.count];
   struct object *block = graph_object(graph, container->object);

   graph->objects.count = container->first;
   block->is_container = false;
   block->link = 0;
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
      bundle->size = bundle->link = 0;
      bundle->marks |= OBJECT_BUNDLE;
      ++*count;
   }
   bundle->size += node->size;
   bundle->link++;
   return true;
}

void
graph_bundle(struct graph *graph, size_t first)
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
      graph->objects.count = container->first + container->count;
   }
}

void
graph_note(struct graph *graph, const char *note)
{
   for (size_t i = 0; i < graph->notes.count; i++) {
      if (graph->notes.items[i] == note)
         return;
   }
   *must(vector_push(&graph->notes)) = note;
}
