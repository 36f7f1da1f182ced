/* The roots are all private writable memory, less recorded blocks and irmem's own. That covers data
 * segments, stacks, thread-local storage and whatever the program mapped itself. Any word that
 * looks like a pointer counts as one, so a leak can be missed but is not invented.
 *
 * A ralloc tree is reached as a whole. Its links and the inside of IR are most of the heap's
 * pointers and seldom lead anywhere new, so they are scanned last, for pointers into the few pages
 * that still have an unreached block.
 */
#include "census/reach.h"

#include "census/compiler.h"
#include "census/fetch.h"
#include "census/peek.h"
#include "record/modules.h"
#include "record/recorder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
   CHUNK = 4096,
   COPY_CHUNKS = 16,
   GLIBC_ARENA_ALIGNMENT = 64 << 20,
   FILTER_BITS = 1 << 18,
   POINTERS_AT_ONCE = 64,
};

enum {
   IS_REACHED = 1 << 0, /* only of a root is its absence certain */
   OWNS_IR = 1 << 1,
};

struct scan {
   const struct graph *graph;
   VECTOR(uint8_t) flags; /* by a block's id */
   VECTOR(uint32_t) reached, ir_roots;
   size_t scanned;                       /* of those that are reached */
   uintptr_t pointers[POINTERS_AT_ONCE]; /* found, and not yet followed */
   size_t pointer_count;
   uint32_t next_block;    /* the first that does not end below the memory being scanned */
   uintptr_t lowest, span; /* of the addresses of all blocks */
   uintptr_t stack_top;
   struct range own_module, allocator_module;
   bool in_allocator; /* where a pointer past the end of a block is one to a free chunk */
   bool read_any;
   uint64_t *filter; /* NULL until the inside of IR is being scanned */
};

static size_t
filter_bit(uintptr_t address)
{
   return address / CHUNK % FILTER_BITS;
}

static bool
is_ir_root(const struct scan *scan, const struct object *object)
{
   return !graph_is_inner(scan->graph, object) &&
          scan->flags.items[graph_id(scan->graph, object)] & OWNS_IR;
}

/* Queues `top` and the blocks below it. */
static void
queue_blocks(struct scan *scan, const struct object *top)
{
   const struct graph *graph = scan->graph;

   if (graph_first_child(graph, top) && (scan->filter || !is_ir_root(scan, top)))
      fetch_tree(graph, top);
   for (const struct object *at = top; at;) {
      const bool is_put_off = !scan->filter && is_ir_root(scan, at);
      if (is_put_off)
         *must(vector_push(&scan->ir_roots)) = graph_id(graph, at);
      if (!graph_is_inner(graph, at))
         *must(vector_push(&scan->reached)) = graph_id(graph, at);
      at = graph_next_below(graph, top, at, !is_put_off);
   }
}

static bool
is_reached(const struct scan *scan, uint32_t id)
{
   return scan->flags.items[id] & IS_REACHED;
}

/* In rounds, each of which fetches what the next reads. */
static void
follow_pointers(struct scan *scan)
{
   const struct graph *graph = scan->graph;
   uint32_t ids[POINTERS_AT_ONCE];
   size_t count = 0;

   for (size_t i = 0; i < scan->pointer_count; i++) {
      ids[count] = graph_block_at_or_below(graph, scan->pointers[i]);
      scan->pointers[count] = scan->pointers[i];
      if (ids[count] && !is_reached(scan, ids[count]))
         __builtin_prefetch(graph_object(graph, ids[count++]));
   }
   scan->pointer_count = 0;
   for (size_t i = 0; i < count; i++) {
      const struct object *block = graph_object(graph, ids[i]);
      const size_t offset = scan->pointers[i] - block->start;
      if (offset > block->size || (scan->in_allocator && block->size && offset == block->size))
         ids[i] = 0;
      __builtin_prefetch(graph_parent(graph, block));
      __builtin_prefetch(&graph->families.items[ids[i]]);
   }
   for (size_t i = 0; i < count; i++) {
      const struct object *root = graph_root(graph, graph_object(graph, ids[i]));
      if (ids[i] && !is_reached(scan, graph_id(graph, root))) {
         scan->flags.items[graph_id(graph, root)] |= IS_REACHED;
         queue_blocks(scan, root);
      }
      scan->flags.items[ids[i]] |= IS_REACHED;
   }
}

static inline void
scan_word(struct scan *scan, uintptr_t word)
{
   if (word - scan->lowest > scan->span ||
       (scan->filter && !(scan->filter[filter_bit(word) / 64] >> filter_bit(word) % 64 & 1)))
      return;
   __builtin_prefetch((const void *)blocks_word(word));
   scan->pointers[scan->pointer_count++] = word;
   if (scan->pointer_count == POINTERS_AT_ONCE)
      follow_pointers(scan);
}

/* Large blocks are mostly zeroes. */
static void
scan_words(struct scan *scan, uintptr_t at, size_t size)
{
   const uintptr_t end = at + size;
   uintptr_t words[4];

   for (; at + sizeof(words) <= end; at += sizeof(words)) {
      memcpy(words, (const void *)at, sizeof(words));
      if (!(words[0] | words[1] | words[2] | words[3]))
         continue;
      for (int i = 0; i < 4; i++)
         scan_word(scan, words[i]);
   }
   for (; at + sizeof(words[0]) <= end; at += sizeof(words[0])) {
      memcpy(words, (const void *)at, sizeof(words[0]));
      scan_word(scan, words[0]);
   }
}

static void
scan_with_care(struct scan *scan, uintptr_t at, uintptr_t end)
{
   static uintptr_t copy[COPY_CHUNKS * CHUNK / sizeof(uintptr_t)];

   for (at = (at + 7) / 8 * 8; at < end;) {
      uintptr_t stop = at;
      for (int i = 0; i < COPY_CHUNKS && stop < end && peek_is_resident(stop); i++)
         stop = (stop | (CHUNK - 1)) + 1;

      const size_t wanted = (stop < end ? stop : end) - at,
                   length = wanted ? peek(at, copy, wanted) : 0;
      scan->read_any |= length;
      scan_words(scan, (uintptr_t)copy, length);
      at = wanted && length == wanted ? stop : ((at + length) | (CHUNK - 1)) + 1;
   }
}

static void
scan_block(struct scan *scan, const struct object *block)
{
   if (block->is_container) {
      const struct container *container = graph_container(scan->graph, block);
      scan_words(scan, block->start, container->control);
      for (uint32_t i = 0; i < container->count; i++) {
         const struct object *inner = graph_object(scan->graph, container->first + i);
         if (!(inner->marks & OBJECT_PLAIN))
            scan_words(scan, object_address(inner), object_length(inner));
      }
      return;
   }
   if (!peek_could_be_guarded(block->start, block->size, block->size)) {
      if (scan->filter)
         scan_words(scan, block->start, block->payload);
      scan_words(scan, object_address(block), object_length(block));
      return;
   }
   scan_with_care(scan, block->start, block->start + block->size);
}

static void
scan_between_blocks(struct scan *scan, uintptr_t at, uintptr_t end)
{
   for (; scan->next_block <= scan->graph->block_count; scan->next_block++) {
      const struct object *block = graph_object(scan->graph, scan->next_block);
      if (block->start >= end)
         break;
      /* A gap this small has only a tail and malloc's own header in it. */
      if (block->start > at + 2 * BLOCK_ALIGNMENT)
         scan_with_care(scan, at, block->start);
      if (block->start + block->size > at)
         at = block->start + block->size;
      if (at > end)
         return;
   }
   scan_with_care(scan, at, end);
}

/* In glibc's own heaps, what is not a recorded block is free, and full of stale pointers. */
static bool
is_malloc_heap(const struct scan *scan, struct range mapping, const char *line)
{
   if (recorder_missed_blocks)
      return false;
   if (strstr(line, "[heap]"))
      return true;

   /* A thread's heap starts with a pointer to its arena, which for the first lies just behind. */
   uintptr_t arena = mapping.start % GLIBC_ARENA_ALIGNMENT ? 0 : peek_word(mapping.start);
   return arena && arena % GLIBC_ARENA_ALIGNMENT < 128 && scan->graph->block_count &&
          peek_word(mapping.start + 2 * sizeof(void *)) <= mapping.end - mapping.start &&
          mapping.end - mapping.start < GLIBC_ARENA_ALIGNMENT;
}

static void
scan_mapping(struct scan *scan, const char *line)
{
   char *rest;
   struct range mapping = {.start = strtoull(line, &rest, 16)};
   mapping.end = strtoull(rest + 1, &rest, 16);

   if (rest[1] != 'r' || rest[2] != 'w' || rest[4] != 'p' || is_malloc_heap(scan, mapping, line))
      return;
   if (scan->stack_top > mapping.start && scan->stack_top < mapping.end && strstr(line, "[stack]"))
      mapping.start = scan->stack_top;
   scan->in_allocator =
      mapping.start >= scan->allocator_module.start && mapping.end <= scan->allocator_module.end;

   for (uintptr_t at = mapping.start; at < mapping.end;) {
      struct range own = memory_next_mapping(at);
      if (scan->own_module.end > at && scan->own_module.start < own.start)
         own = scan->own_module;
      if (own.start > at)
         scan_between_blocks(scan, at, own.start < mapping.end ? own.start : mapping.end);
      at = own.end;
   }
   follow_pointers(scan);
}

static void
scan_pending(struct scan *scan)
{
   for (follow_pointers(scan); scan->scanned < scan->reached.count; follow_pointers(scan)) {
      for (; scan->scanned < scan->reached.count; scan->scanned++) {
         fetch_queue_whole(scan->graph, scan->reached.items, scan->scanned, scan->reached.count);
         scan_block(scan, graph_object(scan->graph, scan->reached.items[scan->scanned]));
      }
   }
}

static void
scan_links(struct scan *scan)
{
   for (size_t i = 0; i < scan->scanned; i++) {
      const struct object *block = graph_object(scan->graph, scan->reached.items[i]);
      fetch_queue(scan->graph, scan->reached.items, i, scan->scanned);
      scan_words(scan, block->start, block->payload);
   }
   scan_pending(scan);
}

static void
scan_what_was_put_off(struct scan *scan, const uint32_t *lost, size_t lost_count)
{
   const struct graph *graph = scan->graph;
   /* Mesa's IR points only to what Mesa allocated. Of any other, nothing is known. */
   const bool has_described_ir = tables_tags.count;
   bool is_needed = false;

   scan->filter = must(memory_alloc(FILTER_BITS / 8));
   for (size_t i = 0; i < lost_count; i++) {
      struct object *root = graph_object(graph, lost[i]);
      is_needed |= !root->site || has_described_ir || compiler_made(root->site);
      graph_foreach_below(graph, root, block) {
         for (uintptr_t at = block->start / CHUNK * CHUNK; at <= block->start + block->size;
              at += CHUNK)
            scan->filter[filter_bit(at) / 64] |= (uint64_t)1 << filter_bit(at) % 64;
      }
   }
   scan_links(scan);
   for (size_t i = 0; is_needed && i < scan->ir_roots.count; i++) {
      queue_blocks(scan, graph_object(graph, scan->ir_roots.items[i]));
      scan_pending(scan);
   }
   memory_free(scan->filter, FILTER_BITS / 8);
}

static struct range
module_around(uintptr_t address)
{
   uint32_t module = modules_find(address);
   return module ? modules_get(module)->range : (struct range){0};
}

void
reach_begin(struct reach *reach, const struct graph *graph, uintptr_t stack_top)
{
   VECTOR(char) maps = {0};
   int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
   for (ssize_t count = 1; count > 0; maps.count += count > 0 ? count : 0) {
      must(vector_reserve(&maps, maps.count + CHUNK + 1));
      count = read(file, maps.items + maps.count, CHUNK);
   }
   if (file >= 0)
      close(file);

   struct scan *scan = must(memory_alloc(sizeof(*scan)));
   *scan = (struct scan){.graph = graph, .next_block = 1, .stack_top = stack_top};
   const struct object *last = graph_object(graph, graph->block_count);
   scan->lowest = graph_object(graph, graph->block_count > 0)->start;
   scan->span = last->start + last->size - scan->lowest;
   must(vector_reserve(&scan->flags, graph->block_count + 1));
   for (size_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      if (owner->state != OWNER_PLAIN && owner->root <= graph->block_count)
         scan->flags.items[owner->root] = OWNS_IR;
   }
   scan->own_module = module_around((uintptr_t)reach_begin);
   scan->allocator_module = module_around((uintptr_t)blocks_allocator.malloc);
   for (char *line = maps.items, *end; (end = strchr(line, '\n')); line = end + 1) {
      *end = '\0';
      scan_mapping(scan, line);
   }
   scan->in_allocator = false;
   vector_free(&maps);
   *reach = (struct reach){.scan = scan};
}

void
reach_finish(struct reach *reach)
{
   struct scan *scan = reach->scan;

   scan_pending(scan);
   graph_foreach_block(scan->graph, block) {
      if (!block->parent && !is_reached(scan, graph_id(scan->graph, block)))
         *must(vector_push(&reach->lost)) = graph_id(scan->graph, block);
   }

   const size_t count = reach->lost.count;
   if (count)
      scan_what_was_put_off(scan, reach->lost.items, count);
   reach->lost.count = 0;
   for (size_t i = 0; i < count; i++) {
      if (!is_reached(scan, reach->lost.items[i]))
         reach->lost.items[reach->lost.count++] = reach->lost.items[i];
   }
   reach->is_known = scan->read_any;

   vector_free(&scan->flags);
   vector_free(&scan->reached);
   vector_free(&scan->ir_roots);
   memory_free(scan, sizeof(*scan));
   reach->scan = NULL;
}
