#include "recorder/census/graph.h"

#include "recorder/census/peek.h"
#include "recorder/heap/threads.h"
#include "recorder/stacks/modules.h"

void
graph_init(struct graph *graph, bool whole)
{
   ASSERT(threads_hold != THREADS_RUN && (!whole || threads_are_stopped()));
   *graph = (struct graph){.whole = whole};
   must(vector_push(&graph->objects));
   must(vector_push(&graph->families));
   must(vector_push(&graph->hints));
   must(vector_push(&graph->owners));
   must(vector_push(&graph->units));
}

void
graph_free(struct graph *graph)
{
   vector_free(&graph->objects);
   vector_free(&graph->families);
   vector_free(&graph->hints);
   vector_free(&graph->containers);
   vector_free(&graph->owners);
   vector_free(&graph->units);
   vector_free(&graph->tracers);
   vector_free(&graph->notes);
   vector_free(&graph->allocator_frames);
   vector_free(&graph->summarized);
   map_free(&graph->summarized_ids);
   map_free(&graph->handle_ids);
   map_free(&graph->unit_ids);
   block_index_free(&graph->index);
}

struct object *
graph_add_block(struct graph *graph, const struct block *block)
{
   const struct range range = {block->start, block->start + block->size};

   ASSERT(!graph->containers.count);
   struct object *object = must(vector_push(&graph->objects));
   *object = (struct object){.start = block->start, .size = block->size, .site = block->site};
   must(vector_push(&graph->families));
   must(vector_push(&graph->hints));
   graph->block_count++;
   if (!graph->whole)
      block_index_add_any(&graph->index, graph->block_count, range);
   graph->heap_bytes += block->size;
   graph->overhead_bytes += blocks_overhead(block);
   return object;
}

struct object *
graph_find_block(const struct graph *graph, uintptr_t address)
{
   const uint32_t id = block_index_find(&graph->index, address);
   struct object *block = graph_object(graph, id);

   return id && address - (uintptr_t)block->start <= block->size ? block : NULL;
}

static bool
covers(const struct object *inner, uintptr_t address)
{
   return address - (uintptr_t)inner->start < inner->size && inner->form != FORM_BUNDLE;
}

static struct object *
find_inner(const struct graph *graph, struct container *container, uintptr_t address)
{
   struct object *const first = graph_object(graph, container->first);
   struct object *inner = first + (container->last_found + 1);

   if (inner >= first + container->count || !covers(inner, address)) {
      inner = first;
      for (size_t count = container->count; count > 1; count -= count / 2)
         inner += inner[count / 2].start <= address ? count / 2 : 0;
      if (!container->count || !covers(inner, address))
         return NULL;
   }
   container->last_found = inner - first;
   return inner;
}

struct object *
graph_find(const struct graph *graph, uintptr_t address)
{
   struct object *block = graph_find_block(graph, address);
   struct object *inner = block && object_is_container(block)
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
      length = system_peek(address, text, room - 1);
   }
   text[length] = '\0';
   return length;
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
