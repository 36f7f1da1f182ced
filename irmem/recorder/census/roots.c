#include "recorder/census/roots.h"

#include "recorder/census/mappings.h"
#include "recorder/census/peek.h"
#include "recorder/heap/recorder.h"
#include "recorder/stacks/modules.h"

#include <gnu/libc-version.h>

enum {
   COPY_PAGES = 16
};

typedef bool page_filter(uintptr_t address);

static void
scan_range(struct roots *roots, uintptr_t at, uintptr_t end, page_filter *is_wanted)
{
   static uintptr_t copy[COPY_PAGES * SMALLEST_PAGE / WORD];

   for (at = (at + WORD - 1) / WORD * WORD; at < end;) {
      uintptr_t stop = at;
      for (int i = 0; i < COPY_PAGES && stop < end && is_wanted(stop); i++)
         stop = (stop | (SMALLEST_PAGE - 1)) + 1;

      const size_t wanted = (stop < end ? stop : end) - at;
      const size_t length = wanted ? system_peek(at, copy, wanted) : 0;
      roots->read_any |= length;
      if (length)
         roots->scan(roots, copy, length / WORD);
      at = wanted && length == wanted ? stop : ((at + length) | (SMALLEST_PAGE - 1)) + 1;
   }
}

void
roots_scan_block(struct roots *roots, const struct object *block)
{
   scan_range(roots, block->start, object_end(block), peek_is_resident);
}

/* `*next` is the first block that does not end below `at`. */
static void
scan_between_blocks(struct roots *roots, const struct graph *graph, uint32_t *next,
                    struct range range, page_filter *is_wanted)
{
   uintptr_t at = range.start;

   for (; *next <= graph->block_count; ++*next) {
      const struct object *block = graph_object(graph, *next);
      if (block->start >= range.end)
         break;
      /* A gap this small has only a tail and malloc's own header in it. */
      if (block->start > at + 2 * BLOCK_ALIGNMENT)
         scan_range(roots, at, block->start, is_wanted);
      if (object_end(block) > at)
         at = object_end(block);
      if (at > range.end)
         return;
   }
   scan_range(roots, at, range.end, is_wanted);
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
   return !recorder_missed_blocks &&
          modules_find((uintptr_t)blocks_allocator.malloc) ==
             modules_find((uintptr_t)gnu_get_libc_version) &&
          mappings_glibc_heap_bytes(mapping) == mapping->range.end - mapping->range.start;
}

static bool
starts_with_any(const char *name, const char *const *prefixes)
{
   while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
      prefixes++;
   return *prefixes;
}

/* Reading a device's memory can be very slow, or have effects. */
static bool
could_hold_pointers(const struct mapping *mapping)
{
   static const char *const shared_memory[] = {
      "/dev/zero", "/dev/shm/", "/memfd:", "/SYSV", "[anon_shmem", NULL};
   static const char *const devices[] = {"/dev/", "/sys/", "/proc/", "anon_inode:", NULL};

   if (!mapping->is_readable)
      return false;
   if (starts_with_any(mapping->name, shared_memory))
      return true;
   if (mapping->is_shared || starts_with_any(mapping->name, devices))
      return false;
   /* A program can protect its own data from writes once that is complete. */
   return mapping->is_writable || !*mapping->name || !strncmp(mapping->name, "[anon:", 6);
}

static bool
is_shared_page_in_core(uintptr_t address)
{
   return peek_is_resident(address) || system_is_in_core(address / SMALLEST_PAGE * SMALLEST_PAGE);
}

void
roots_scan_all(struct roots *roots, const struct graph *graph)
{
   const struct range own_module = module_around((uintptr_t)roots_scan_all);
   const struct range allocator = module_around((uintptr_t)blocks_allocator.malloc);
   struct mappings mappings;
   uint32_t next_block = 1;

   mappings_read(&mappings);
   vector_foreach(&mappings.all, mapping) {
      struct range range = mapping->range;
      if (!could_hold_pointers(mapping) || is_recorded_heap(mapping))
         continue;
      if (roots->stack_top > range.start && roots->stack_top < range.end &&
          !strcmp(mapping->name, "[stack]"))
         range.start = roots->stack_top;
      roots->in_allocator = range.start >= allocator.start && range.end <= allocator.end;

      page_filter *is_wanted = mapping->is_shared            ? is_shared_page_in_core
                               : roots->only_exclusive_pages ? peek_is_exclusive
                                                             : peek_is_resident;
      for (uintptr_t at = range.start; at < range.end;) {
         struct range own = memory_next_mapping(at);
         if (own_module.end > at && own_module.start < own.start)
            own = own_module;
         if (own.start > at)
            scan_between_blocks(roots, graph, &next_block,
                                (struct range){at, own.start < range.end ? own.start : range.end},
                                is_wanted);
         at = own.end;
      }
   }
   roots->in_allocator = false;
   mappings_free(&mappings);
}
