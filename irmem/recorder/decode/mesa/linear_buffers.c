/* Up to Mesa 23.2 each buffer has control data and each object a size, so a buffer can be walked
 * exactly. Since then only the first buffer has control data, and nothing marks an object. There a
 * C++ object starts at each vtable pointer, and is as long as the shortest distance that its class
 * has shown to the next one. What lies between two of them counts as one object.
 */
#include "recorder/decode/mesa/linear_buffers.h"

#include "recorder/census/inner.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/layout.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/decode/rtti.h"
#include "recorder/stacks/modules.h"

enum {
   SMALLEST_BUFFER = 2048,
   ROUNDING = 2 * WORD,
   SIZE_FIELD = 8,
   DEBUG_RECORD = 2 * WORD,
};

static const uint32_t debug_magic = 0x87b9c7d3;

/* Where the fields `offset` and `latest` are. `size` follows `offset`. */
static const struct control_layout {
   uint8_t offset, latest, size;
} new_layouts[] = {{0, 8, 16}, {4, 8 + WORD, 4 * WORD}, {8, 16, 16 + 2 * WORD}};

struct bare_buffer {
   uint32_t id;
   uint32_t start, top; /* from the program's pointer */
};

struct buffer_search {
   struct graph *graph;
   VECTOR(struct bare_buffer) buffers;
};

static bool
ends_block(const struct object *block, uintptr_t end)
{
   return object_address(block) + object_length(block) - end < ROUNDING;
}

static bool
walk_sized_objects(struct graph *graph, uint32_t id, size_t at, size_t top)
{
   const struct object buffer = *graph_object(graph, id);

   inner_add_container(graph, id, CONTAINER_LINEAR_BUFFER, buffer.payload + at,
                       buffer.payload + top);
   while (at < top) {
      size_t size = SIZE_FIELD + (size_t)object_u32(&buffer, at);
      if (size % WORD || !inner_add(graph, object_address(&buffer) + at, size, SIZE_FIELD)) {
         inner_drop_container(graph);
         return false;
      }
      at += size;
   }
   return true;
}

static bool
decode_old_buffer(struct graph *graph, uint32_t id)
{
   const struct object buffer = *graph_object(graph, id);
   const bool debug = object_u32(&buffer, 0) == debug_magic;
   const size_t used = object_u32(&buffer, debug ? 4 : 0),
                size = object_u32(&buffer, debug ? 8 : 4);

   if (!used || used > size || size < SMALLEST_BUFFER ||
       object_word(&buffer, debug ? 8 + WORD : 8) != object_address(graph_parent(graph, &buffer)))
      return false;
   /* Later releases pad the control data. */
   const size_t unpadded = 8 + (debug ? 4 : 3) * WORD;
   for (size_t control = unpadded; control <= (unpadded + ROUNDING - 1) / ROUNDING * ROUNDING;
        control += WORD) {
      if (ends_block(&buffer, object_address(&buffer) + control + size) &&
          walk_sized_objects(graph, id, control, control + used))
         return true;
   }
   return false;
}

/* Only the latest buffer records how full it is. The others were cleared when they were allocated,
 * so they end at their last word that is not zero. */
static void
add_bare_buffer(struct buffer_search *search, const struct object *buffer, size_t start,
                uintptr_t latest, size_t used)
{
   size_t top = object_length(buffer) / 8 * 8;

   if (object_address(buffer) + start == latest) {
      top = start + used;
   } else {
      while (top > start && !object_u32(buffer, top - 8) && !object_u32(buffer, top - 4))
         top -= 8;
   }
   *must(vector_push(&search->buffers)) =
      (struct bare_buffer){graph_id(search->graph, buffer), start, top};
}

static bool
find_new_buffers(struct buffer_search *search, const struct object *context,
                 const struct control_layout *layout)
{
   const size_t used = object_u32(context, layout->offset);
   const size_t size = object_u32(context, layout->offset + 4u);
   const uintptr_t latest = object_word(context, layout->latest);
   if (used > size || size < SMALLEST_BUFFER)
      return false;

   const struct object *holder = graph_find_block(search->graph, latest);
   if (!holder || (holder != context && graph_parent(search->graph, holder) != context))
      return false;
   const size_t record = latest - object_address(holder) - (holder == context ? layout->size : 0);
   if ((record && record != DEBUG_RECORD) || !ends_block(holder, latest + size))
      return false;

   add_bare_buffer(search, context, layout->size + record, latest, used);
   graph_foreach_child(search->graph, context, child) {
      if (child->size >= SMALLEST_BUFFER && child->size <= UINT32_MAX &&
          !object_is_container(child))
         add_bare_buffer(search, child, record, latest, used);
   }
   return true;
}

/* The offset of the next C++ object, or the buffer's top. Its class is in the module that made the
 * buffer, which spares a look-up for every other word. */
static size_t
next_instance(const struct object *buffer, size_t at, size_t top)
{
   const uint32_t frame = buffer->site ? tables_stack(tables_site(buffer->site)->stack)->frame : 0;
   const uint32_t module = frame ? tables_frame(frame)->module : 0;
   const struct range code = module ? modules_get(module)->range : (struct range){0};

   for (; at < top; at += 8) {
      uintptr_t word = object_word(buffer, at);
      if (word - code.start < code.end - code.start && rtti_class_of(word).type)
         return at;
   }
   return top;
}

static void
measure_classes(const struct graph *graph, const struct bare_buffer *bare)
{
   const struct object *buffer = graph_object(graph, bare->id);
   struct map *lengths = &mesa_layout_of(buffer)->class_lengths;

   for (size_t at = next_instance(buffer, bare->start, bare->top), next; at < bare->top;
        at = next) {
      next = next_instance(buffer, at + 8, bare->top);
      uint32_t *length = must(map_at(lengths, object_word(buffer, at) + 1));
      if (next < bare->top && (!*length || next - at < *length))
         *length = next - at;
   }
}

static void
split_bare_buffer(struct graph *graph, const struct bare_buffer *bare)
{
   const struct object buffer = *graph_object(graph, bare->id);
   const struct map *lengths = &mesa_layout_of(&buffer)->class_lengths;
   size_t at = bare->start;

   inner_add_container(graph, bare->id, CONTAINER_LINEAR_BUFFER, buffer.payload + at, buffer.size);
   while (at < bare->top) {
      size_t end = next_instance(&buffer, at, bare->top);
      if (end == at) {
         const size_t size = map_get(lengths, object_word(&buffer, at) + 1);
         end = size && at + size <= object_length(&buffer) ? at + size : bare->top;
      }
      inner_add(graph, object_address(&buffer) + at, end - at, 0);
      at = end;
   }
   graph_container(graph, graph_object(graph, bare->id))->top = buffer.payload + at;
}

static bool
could_be_buffer(const struct object *block)
{
   return block->size >= SMALLEST_BUFFER && block->size <= UINT32_MAX && block->is_ralloc &&
          !object_is_container(block) && !block->type;
}

void
linear_buffers_pull_latest(struct graph *graph)
{
   hints_foreach(graph, HINT_LINEAR_BUFFER, id) {
      const struct object context = *graph_object(graph, id);
      for (size_t i = 0; i < sizeof(new_layouts) / sizeof(new_layouts[0]); i++) {
         const uintptr_t start = object_word(&context, new_layouts[i].latest) - context.payload;
         if (!ralloc_pull_alone(graph, start))
            ralloc_pull_alone(graph, start - DEBUG_RECORD);
      }
   }
}

void
linear_buffers_decode(struct graph *graph)
{
   struct buffer_search search = {.graph = graph};

   hints_foreach(graph, HINT_LINEAR_BUFFER, id) {
      if (!could_be_buffer(graph_object(graph, id)))
         continue;

      bool found = decode_old_buffer(graph, id);
      for (size_t i = 0; !found && i < sizeof(new_layouts) / sizeof(new_layouts[0]); i++)
         found = find_new_buffers(&search, graph_object(graph, id), &new_layouts[i]);
      graph->shared_stacks |= found;
   }

   for (size_t i = 0; i < search.buffers.count; i++)
      measure_classes(graph, &search.buffers.items[i]);
   for (size_t i = 0; i < search.buffers.count; i++) {
      if (!object_is_container(graph_object(graph, search.buffers.items[i].id)))
         split_bare_buffer(graph, &search.buffers.items[i]);
   }
   vector_free(&search.buffers);
}
