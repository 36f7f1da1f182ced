#include "recorder/census/pointers.h"

#include "recorder/census/peek.h"
#include "recorder/heap/fold.h"
#include "recorder/heap/recorder.h"
#include "recorder/stacks/modules.h"

#include <gnu/libc-version.h>

enum {
   COPY_BYTES = 16 * SMALLEST_PAGE,
   BATCH = 256,
   AREA_SHIFT = 9,
   FEWEST_AREAS = 1 << 14,
};

/* Programs keep tags in the bits that no address has. */
static const uintptr_t address_bits = (uintptr_t)0xffffffffffff;

static uintptr_t copy[COPY_BYTES / WORD];

void
pointers_begin_watching(struct pointer_scan *scan, uint64_t bytes)
{
   size_t count = FEWEST_AREAS;

   while (count < 2 * (bytes >> AREA_SHIFT))
      count *= 2;
   must(vector_reserve(&scan->areas, count));
   scan->areas.count = count;
}

void
pointers_watch(struct pointer_scan *scan, struct range range, int change)
{
   for (uintptr_t area = range.start >> AREA_SHIFT; area <= range.end >> AREA_SHIFT; area++)
      scan->areas.items[area & (scan->areas.count - 1)] += change;
}

/* The index gives the nearest block below an address, or the root that stands for that block. */
static bool
points_into(const struct pointer_scan *scan, const struct object *block, uintptr_t address)
{
   uintptr_t start = block->start, size = block->size;

   if (address - start > size && block->marks & OBJECT_SUMMARIZED) {
      start = blocks_previous(address, SUMMARY_LARGEST_BLOCK);
      size = start ? blocks_read(start).size : 0;
   }
   /* A pointer of malloc's own to the end of a block is one to the free memory behind it. */
   return address - start < size || (address - start == size && !(scan->in_allocator && size));
}

static void
visit_word(struct pointer_scan *scan, uintptr_t word, uint32_t self)
{
   if (unlikely(scan->visit_address)) {
      scan->visit_address(scan, word);
      return;
   }

   const struct object *own = graph_object(scan->graph, self);
   const uint32_t id =
      word - own->start < own->size ? 0 : block_index_find(&scan->graph->index, word);
   if (id && id != self && !(scan->is_done && scan->is_done[id]) &&
       points_into(scan, graph_object(scan->graph, id), word))
      scan->visit(scan, id, word);
}

/* Pointers to the block with the id `self` are passed over. */
static void
scan_words(struct pointer_scan *scan, uintptr_t start, size_t size, uint32_t self)
{
   const struct range heap = scan->visit_address ? scan->addresses : scan->graph->index.extent;
   const size_t step = scan->reads_unaligned ? sizeof(uint32_t) : WORD;
   const uint16_t *areas = scan->areas.items;
   const uintptr_t area_mask = scan->areas.count - 1;

   for (uintptr_t at = start; at + WORD <= start + size; at += step) {
      const uintptr_t word = blocks_load_word((const char *)at) & address_bits;
      if (unlikely(word - heap.start <= heap.end - heap.start) &&
          (!areas || areas[word >> AREA_SHIFT & area_mask]))
         visit_word(scan, word, self);
   }
}

/* Reads through the kernel, and only the pages in the given state. */
static void
scan_pages(struct pointer_scan *scan, struct range range, enum page_state state)
{
   range.start = (range.start + WORD - 1) / WORD * WORD;
   for (struct range run; (run = peek_next_pages(range, state)).end; range.start = run.end) {
      for (uintptr_t at = run.start; at < run.end;) {
         const size_t size =
            peek_even_if_protected(at, copy, run.end - at < COPY_BYTES ? run.end - at : COPY_BYTES);
         scan_words(scan, (uintptr_t)copy, size, 0);
         /* A page that another thread has just unmapped holds nothing. */
         scan->is_incomplete |= !size && peek_is_in_core(at);
         at = size ? at + size : (at | (SMALLEST_PAGE - 1)) + 1;
      }
   }
}

static void
scan_single(struct pointer_scan *scan, uintptr_t start, size_t size, size_t header, uint32_t self)
{
   if (size > scan->trusted_size && peek_could_be_guarded(start, size, size))
      scan_pages(scan, (struct range){start + header, start + size}, PAGE_RESIDENT);
   else
      scan_words(scan, start + header, size - header, self);
}

/* The links in these blocks' headers all lead back into the tree. */
static void
scan_summarized(struct pointer_scan *scan, const struct summary *summary, uint32_t root)
{
   for (uint32_t i = 0; i < summary->single_count; i++) {
      summaries_prefetch(summary->blocks, i, summary->single_count);
      const uintptr_t start = summary->blocks[i].start;
      scan_single(scan, start, blocks_read(start).size, 0, root);
   }
   for (uint32_t i = 0; i < summary->part_count; i++) {
      summaries_prefetch(summary->container_parts, i, summary->part_count);
      scan_words(scan, summary->container_parts[i].start,
                 summary->container_parts[i].words * sizeof(uint64_t), root);
   }
}

void
pointers_in_block(struct pointer_scan *scan, const struct object *block)
{
   pointers_in_block_alone(scan, block);
   if (block->marks & OBJECT_SUMMARIZED)
      scan_summarized(scan, graph_summary(scan->graph, block), graph_id(scan->graph, block));
}

void
pointers_in_block_alone(struct pointer_scan *scan, const struct object *block)
{
   const struct graph *graph = scan->graph;
   const uint32_t id = graph_id(graph, block);

   if (!object_is_container(block)) {
      scan_single(scan, block->start, block->size, block->payload, id);
      return;
   }

   const struct container *container = graph_container(graph, block);
   if (container->control > block->payload)
      scan_words(scan, object_address(block), container->control - block->payload, id);
   for (uint32_t i = 0; i < container->count; i++) {
      const struct object *inner = graph_object(graph, container->first + i);
      if (!(inner->marks & OBJECT_PLAIN))
         scan_words(scan, object_address(inner), object_length(inner), id);
   }
}

void
pointers_in_header(struct pointer_scan *scan, const struct object *block)
{
   scan_words(scan, block->start, block->payload, graph_id(scan->graph, block));
}

void
pointers_in_bytes(struct pointer_scan *scan, uintptr_t start, size_t size, size_t header)
{
   scan_single(scan, start, size, header, 0);
}

/* A block that was freed unseen is still listed, and the program can protect the end of a block. */
static void
scan_listed_block(struct pointer_scan *scan, struct range readable, uintptr_t start)
{
   const uint32_t id = block_index_find(&scan->graph->index, start);
   if (!scan->is_done[id] && graph_object(scan->graph, id)->start == start)
      return;

   const size_t usable = blocks_usable_size(start);
   if (usable >= BLOCK_TAIL && usable <= readable.end - start)
      scan_single(scan, start, blocks_read_tail(start, usable).size, 0, 0);
   else if (usable <= fold_live_bytes() + SMALLEST_PAGE)
      scan_pages(scan, (struct range){start, start + usable}, PAGE_RESIDENT);
}

void
pointers_in_done_blocks(struct pointer_scan *scan)
{
   static uintptr_t starts[BATCH];
   const struct mapping *mapping = NULL;
   struct mappings mappings;

   mappings_read(&mappings);
   scan->is_incomplete |= !mappings.all.count;
   for (size_t from = BLOCK_ALIGNMENT, count; (count = blocks_list(from, starts, BATCH));
        from = starts[count - 1] + BLOCK_ALIGNMENT) {
      for (size_t i = 0; i < count; i++) {
         const uintptr_t first_read = starts[i] - blocks_allocator.has_size_words;
         if (!mapping || first_read >= mapping->range.end)
            mapping = mappings_find(&mappings, first_read);
         if (mapping && mapping->is_readable)
            scan_listed_block(scan, mapping->range, starts[i]);
      }
   }
   mappings_free(&mappings);
}

void
pointers_in_latest_frames(struct pointer_scan *scan)
{
   scan_words(scan, (uintptr_t)copy, system_peek(scan->stack_top, copy, sizeof(copy)), 0);
}

/* With another malloc than glibc's, the blocks lie in ordinary mappings. */
static void
scan_between_blocks(struct pointer_scan *scan, struct range range, enum page_state state)
{
   const struct block_index *index = &scan->graph->index;
   /* A block that the program has protected in part can begin in an earlier mapping. */
   const struct object *first = graph_find_block(scan->graph, range.start);
   uintptr_t at = range.start, start = first ? first->start : 0;

   if (!first && (block_index_rank(index, at - 1) == block_index_rank(index, range.end - 1) ||
                  !blocks_list(at, &start, 1)))
      start = range.end;
   while (start < range.end) {
      /* A gap this small has only a tail and malloc's own header in it. */
      if (start > at + 2 * BLOCK_ALIGNMENT)
         scan_pages(scan, (struct range){at, start}, state);
      const uintptr_t end = start + blocks_read(start).size;
      at = end > at ? end : at;
      if (block_index_rank(index, start) == block_index_rank(index, range.end - 1) ||
          !blocks_list(start + BLOCK_ALIGNMENT, &start, 1))
         break;
   }
   scan_pages(scan, (struct range){at, range.end}, state);
}

static struct range
module_around(uintptr_t address)
{
   const uint32_t module = modules_find(address);
   return module ? modules_get(module)->range : (struct range){0};
}

/* If irmem has seen all that is allocated in glibc's heaps, the rest of them is free, and full of
 * stale pointers. */
static bool
is_recorded_heap(const struct mapping *mapping)
{
   return !recorder_missed_blocks && !state_only_ralloc &&
          modules_find((uintptr_t)blocks_allocator.malloc) ==
             modules_find((uintptr_t)gnu_get_libc_version) &&
          mappings_glibc_heap_bytes(mapping) == mapping->range.end - mapping->range.start;
}

/* Reading a device's memory can be very slow, or have effects. */
static bool
could_hold_pointers(const struct mapping *mapping)
{
   return mappings_is_shared_memory(mapping) ||
          !(mapping->is_shared || mappings_is_device(mapping));
}

/* A program can protect its own data once that is complete, so permissions say little. */
static enum page_state
pages_to_read(const struct pointer_scan *scan, const struct mapping *mapping)
{
   if (mapping->is_shared)
      return PAGE_IN_CORE;
   if (*mapping->name == '/' && !mapping->is_writable)
      return PAGE_MODIFIED;
   return scan->only_exclusive_pages ? PAGE_EXCLUSIVE : PAGE_RESIDENT;
}

static void
scan_mapping(struct pointer_scan *scan, const struct mapping *mapping, struct range own_module)
{
   struct range range = mapping->range;

   if (scan->stack_top > range.start && scan->stack_top < range.end &&
       !strcmp(mapping->name, "[stack]"))
      range.start = scan->stack_top;
   for (uintptr_t at = range.start; at < range.end;) {
      struct range own = memory_next_mapping(at);
      if (own_module.end > at && own_module.start < own.start)
         own = own_module;
      if (own.start > at)
         scan_between_blocks(scan,
                             (struct range){at, own.start < range.end ? own.start : range.end},
                             pages_to_read(scan, mapping));
      at = own.end;
   }
}

void
pointers_in_roots(struct pointer_scan *scan)
{
   const struct range own_module = module_around((uintptr_t)pointers_in_roots);
   const struct range allocator = module_around((uintptr_t)blocks_allocator.malloc);
   struct mappings mappings;

   mappings_read(&mappings);
   scan->is_incomplete |= !mappings.all.count;
   vector_foreach(&mappings.all, mapping) {
      scan->mapping = mapping;
      scan->in_allocator =
         mapping->range.start >= allocator.start && mapping->range.end <= allocator.end;
      if (!could_hold_pointers(mapping) || is_recorded_heap(mapping))
         continue;
      if (scan->narrow)
         scan->narrow(scan, mapping);
      scan_mapping(scan, mapping, own_module);
   }
   scan->mapping = NULL;
   scan->in_allocator = false;
   mappings_free(&mappings);
}
