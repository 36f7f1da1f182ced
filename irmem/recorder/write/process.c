/* mallinfo() would tell what malloc holds free, but it takes malloc's locks and walks its lists.
 * That would hang or crash a program that calls _exit in a signal handler. */
#include "recorder/write/process.h"

#include "recorder/census/mappings.h"
#include "recorder/heap/blocks.h"
#include "recorder/heap/fold.h"
#include "recorder/write/address_space.h"
#include "recorder/write/profile.h"
#include "shared/base/system.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
   LARGEST_GUARD = 1 << 20,
   STACK_GAP = 1 << 20,
   LOWEST_ADDRESS = 64 << 10,
};

static int64_t
size_of(struct range range)
{
   return (int64_t)(range.end - range.start);
}

/* A line of /proc/PID/status. */
static int64_t
bytes_in_status(const char *status, const char *key)
{
   const char *line = strstr(status, key);
   return line ? strtoll(line + strlen(key), NULL, 10) * 1024 : -1;
}

/* Returns whether the mapping starts in a module. Other memory can follow in the same mapping. */
static bool
add_if_module(struct process_sample *sample, struct range range)
{
   struct dl_find_object module, own;

   if (_dl_find_object((void *)range.start, &module))
      return false;
   if (range.end > (uintptr_t)module.dlfo_map_end)
      range.end = (uintptr_t)module.dlfo_map_end;
   const bool is_own =
      !_dl_find_object((void *)process_sample, &own) && own.dlfo_link_map == module.dlfo_link_map;
   *(is_own ? &sample->irmem_bytes : &sample->library_bytes) += size_of(range);
   return true;
}

/* A thread's stack has no name, but lies just above a guard. */
static bool
is_stack(const struct mapping *mapping, const struct mapping *below)
{
   return !strcmp(mapping->name, "[stack]") ||
          (below && !*mapping->name && mapping->is_writable && !*below->name &&
           !below->is_readable && below->range.end == mapping->range.start &&
           size_of(below->range) <= LARGEST_GUARD);
}

/* Returns the size of glibc's heaps. */
static int64_t
add_mappings(struct process_sample *sample)
{
   struct mappings mappings;
   const struct mapping *below = NULL;
   int64_t arena_bytes = 0, largest_gap = 0;

   mappings_read(&mappings);
   vector_foreach(&mappings.all, mapping) {
      const size_t heap_bytes = mappings_glibc_heap_bytes(mapping);
      arena_bytes += (int64_t)heap_bytes;
      if (!add_if_module(sample, mapping->range) && !heap_bytes && is_stack(mapping, below))
         sample->stack_bytes += size_of(mapping->range);

      /* The kernel maps nothing just below the first thread's stack. */
      const uintptr_t gap_start = (below ? below->range.end : LOWEST_ADDRESS) +
                                  (strcmp(mapping->name, "[stack]") ? 0 : STACK_GAP);
      if (mapping->range.start > gap_start &&
          size_of((struct range){gap_start, mapping->range.start}) > largest_gap)
         largest_gap = size_of((struct range){gap_start, mapping->range.start});
      below = mapping;
   }
   sample->largest_free_range = sizeof(void *) == 4 && below ? largest_gap : -1;
   mappings_free(&mappings);
   return arena_bytes;
}

/* What is left of glibc's heaps, if all that is in them has been seen. */
static int64_t
malloc_free_bytes(int64_t arena_bytes)
{
   if (blocks_only_ralloc || !blocks_allocator.has_size_words || profile_parent.pid ||
       blocks_hidden)
      return -1;
   threads_foreach(thread)
      arena_bytes -= __atomic_load_n(&thread->arena_bytes, __ATOMIC_RELAXED);
   return arena_bytes;
}

void
process_sample(void)
{
   static char status[4096];
   struct ledger_header *header = ledger.header;

   system_read_text("/proc/thread-self/status", status, sizeof(status));
   struct process_sample sample = {.heap_bytes = (int64_t)fold_live_bytes(),
                                   .resident_bytes = bytes_in_status(status, "\nVmRSS:"),
                                   .virtual_bytes = bytes_in_status(status, "\nVmSize:")};
   if (sample.virtual_bytes < 0)
      return;

   sample.malloc_free_bytes = malloc_free_bytes(add_mappings(&sample));
   sample.irmem_bytes = (int64_t)address_space_own_bytes(sample.irmem_bytes);
   sample.other_bytes = sample.virtual_bytes - sample.heap_bytes - sample.library_bytes -
                        sample.stack_bytes - sample.irmem_bytes -
                        (sample.malloc_free_bytes > 0 ? sample.malloc_free_bytes : 0);

   header->peak_resident_bytes = bytes_in_status(status, "\nVmHWM:");
   header->peak_virtual_bytes = bytes_in_status(status, "\nVmPeak:");
   header->last = sample;
   /* Not by irmem's own, which a census at exit can raise. */
   if (sample.virtual_bytes - sample.irmem_bytes >
       header->largest.virtual_bytes - header->largest.irmem_bytes)
      header->largest = sample;
}
