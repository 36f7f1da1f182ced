/* Up to Mesa 23.2 each buffer has control data and each object a size, so a buffer can be walked
 * exactly. Since then only the first buffer has control data, and nothing marks an object. There a
 * C++ object starts at each vtable pointer, and is as long as the shortest distance that its class
 * has shown to the next one. What lies between two of them counts as one object.
 *
 * Control data is known by its values. One is the room that follows it, and how full the buffer is
 * is the smallest that covers all that was written, since a block is cleared when it is allocated.
 */
#include "recorder/decode/mesa/linear_buffers.h"

#include "recorder/census/inner.h"
#include "recorder/decode/hints.h"
#include "recorder/decode/mesa/layout.h"
#include "recorder/decode/ralloc/ralloc.h"
#include "recorder/decode/rtti.h"
#include "recorder/stacks/modules.h"

enum {
   CONTROL_REACH = 96, /* only bounds a search */
   ROUNDING = 2 * WORD,
   SIZE_FIELD = 8,
   DEBUG_RECORD = 2 * WORD,
};

static const uint32_t debug_record_magic = 0x87b910d3;

struct bare_buffer {
   uint32_t id;
   uint32_t start, top; /* from the program's pointer */
};

struct buffer_search {
   struct graph *graph;
   VECTOR(struct bare_buffer) buffers;
};

/* The high half of a pointer is no number: 0x7fc0 would make a gc slab a buffer of 32,704 bytes.
 * What it points to need not be in the graph, and in a slab it need not be aligned. */
static size_t
number_at(const struct object *control, size_t at)
{
   return WORD == 8 && at && object_u32(control, at) && blocks_word(object_word(control, at - 4))
             ? SIZE_MAX / 2
             : object_u32(control, at);
}

/* Whether some number among the first bytes of `control` is `room`, but for malloc's rounding. */
static bool
has_size(const struct object *control, size_t length, size_t room)
{
   for (size_t at = 0; at < length; at += 4) {
      if (room - number_at(control, at) < ROUNDING)
         return room >= CONTROL_REACH + ROUNDING;
   }
   return false;
}

static size_t
written_bytes(const struct object *buffer, size_t start)
{
   size_t top = object_length(buffer) / 4 * 4;

   while (top > start && !object_u32(buffer, top - 4))
      top -= 4;
   return top - start;
}

static size_t
used_bytes(const struct object *control, size_t length, const struct object *buffer, size_t start)
{
   const size_t written = written_bytes(buffer, start);
   size_t used = object_length(buffer) - start;

   for (size_t at = 0; at < length; at += 4) {
      const size_t number = number_at(control, at);
      used = number >= written && number < used && number % WORD == 0 ? number : used;
   }
   return used;
}

/* Zeroes read as objects of no size, of which a real buffer has few. */
static bool
walk_sized_objects(struct graph *graph, uint32_t id, size_t at, size_t top)
{
   const struct object buffer = *graph_object(graph, id);
   size_t empty = 0, others = 0;

   inner_add_container(graph, id, CONTAINER_LINEAR_BUFFER, buffer.payload + at,
                       buffer.payload + top);
   while (at < top) {
      const size_t size = SIZE_FIELD + (size_t)object_u32(&buffer, at);
      if (size % WORD || !inner_add(graph, object_address(&buffer) + at, size, SIZE_FIELD))
         break;
      ++*(size == SIZE_FIELD ? &empty : &others);
      at += size;
   }
   const bool is_buffer = at >= top && empty <= others;
   if (!is_buffer)
      inner_drop_container(graph);
   return is_buffer;
}

/* Its control data points to its parent. Rounding leaves two places where that could end. At the
 * wrong one the zeroes of the tail can pass for objects, which fill the buffer. */
static bool
decode_old_buffer(struct graph *graph, uint32_t id, bool may_be_full)
{
   const struct object buffer = *graph_object(graph, id);
   bool has_parent = false;

   for (size_t control = WORD; buffer.parent && control <= CONTROL_REACH; control += WORD) {
      const size_t room = object_length(&buffer) - control;
      has_parent |=
         object_word(&buffer, control - WORD) == object_address(graph_parent(graph, &buffer));
      if (!has_parent || !has_size(&buffer, control, room))
         continue;
      const size_t used = used_bytes(&buffer, control, &buffer, control);
      if (used && (may_be_full || room - used >= ROUNDING) &&
          walk_sized_objects(graph, id, control, control + used))
         return true;
   }
   return false;
}

/* A context has numbers and then a pointer to its latest buffer, which is its own rest or a child.
 * Returns the offset of that pointer. */
static size_t
find_latest(const struct graph *graph, const struct object *context, const struct object **holder)
{
   for (size_t at = 0; at < CONTROL_REACH; at += WORD) {
      const uintptr_t latest = object_word(context, at);
      *holder = could_be_pointer(latest) ? graph_find_block(graph, latest) : NULL;
      if (*holder && (*holder == context || graph_parent(graph, *holder) == context) &&
          latest - object_address(*holder) <= CONTROL_REACH)
         return at;
   }
   return FIELD_NOWHERE;
}

/* Only the latest buffer records how full it is. The others end with what was written to them. */
static bool
find_new_buffers(struct buffer_search *search, const struct object *context)
{
   const struct object *holder;
   const size_t field = find_latest(search->graph, context, &holder);
   if (field == FIELD_NOWHERE)
      return false;

   const size_t latest = object_word(context, field) - object_address(holder);
   size_t control = holder == context ? latest : (field + ROUNDING) / ROUNDING * ROUNDING;
   while (holder != context && control < CONTROL_REACH &&
          !has_size(context, control, object_length(context) - control))
      control += ROUNDING;
   if (control <= field || !has_size(context, control, object_length(context) - control) ||
       !has_size(context, control, object_length(holder) - latest))
      return false;

   for (const struct object *buffer = context; buffer;
        buffer = buffer == context ? graph_first_child(search->graph, context)
                                   : graph_next_sibling(search->graph, buffer)) {
      const size_t start = buffer == context                             ? control
                           : object_u32(buffer, 0) == debug_record_magic ? DEBUG_RECORD
                                                                         : 0;
      const size_t used = buffer == holder ? used_bytes(context, control, buffer, start)
                                           : (written_bytes(buffer, start) + 7) / 8 * 8;
      if (buffer->size <= UINT32_MAX && object_length(buffer) > start)
         *must(vector_push(&search->buffers)) =
            (struct bare_buffer){graph_id(search->graph, buffer), start, start + used};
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

bool
linear_buffers_could_be_one(const struct object *block)
{
   const size_t length = object_length(block);

   for (size_t at = 0; length > 2 * CONTROL_REACH && at < CONTROL_REACH; at += 4) {
      if (length - object_u32(block, at) < CONTROL_REACH + ROUNDING)
         return block->size <= UINT32_MAX;
   }
   return false;
}

void
linear_buffers_pull_latest(struct graph *graph)
{
   hints_foreach(graph, HINT_LINEAR_BUFFER, id) {
      const struct object context = *graph_object(graph, id);
      for (size_t at = 0; at < CONTROL_REACH; at += WORD) {
         const uintptr_t start = object_word(&context, at) - context.payload;
         if (ralloc_pull_alone(graph, start) || ralloc_pull_alone(graph, start - DEBUG_RECORD))
            break;
      }
   }
}

void
linear_buffers_decode(struct graph *graph)
{
   struct buffer_search search = {.graph = graph};

   hints_foreach(graph, HINT_LINEAR_BUFFER, id) {
      if (!object_is_container(graph_object(graph, id)) && !graph_object(graph, id)->type)
         graph->shared_stacks |= decode_old_buffer(graph, id, false) ||
                                 decode_old_buffer(graph, id, true) ||
                                 find_new_buffers(&search, graph_object(graph, id));
   }

   for (size_t i = 0; i < search.buffers.count; i++)
      measure_classes(graph, &search.buffers.items[i]);
   for (size_t i = 0; i < search.buffers.count; i++) {
      if (!object_is_container(graph_object(graph, search.buffers.items[i].id)))
         split_bare_buffer(graph, &search.buffers.items[i]);
   }
   vector_free(&search.buffers);
}
