/* The whole process, beside its heap. A figure that was not measured is 0. */
#ifndef IRMEM_READER_MODEL_PROCESS_H
#define IRMEM_READER_MODEL_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "shared/memory_part.h"

enum process_figure {
   PROCESS_HEAP,
   PROCESS_MALLOC_FREE,
   PROCESS_LIBRARIES,
   PROCESS_STACKS,
   PROCESS_OTHER,
   PROCESS_IRMEM,
   PROCESS_VIRTUAL,
   PROCESS_RESIDENT,
   PROCESS_LARGEST_FREE_RANGE,
   PROCESS_FIGURE_COUNT,
};

/* In a profile and in JSON. */
static const char *const process_keys[PROCESS_FIGURE_COUNT] = {
   "heap_bytes",  "malloc_free_bytes", "library_bytes",  "stack_bytes",        "other_bytes",
   "irmem_bytes", "virtual_bytes",     "resident_bytes", "largest_free_range",
};

static const char *const memory_part_names[MEMORY_PARTS] = {
   "heap",  "malloc overhead", "malloc free", "mapped",      "stacks",
   "files", "devices",         "irmem",       "unexplained",
};

struct memory_use {
   uint64_t bytes, resident_bytes;
};

/* The process at one moment. Its parts add up to its figures for address space and resident memory.
 */
struct process_moment {
   uint64_t allocations, milliseconds;
   uint64_t figures[PROCESS_FIGURE_COUNT];
   struct memory_use parts[MEMORY_PARTS];
   bool has_parts;  /* older profiles divide only the address space, and more coarsely */
   bool knows_free; /* if not, the heap's part has all that is malloc's */
   bool knows_trim;
   uint64_t trimmable_bytes, arena_top_bytes;
};

/* The anonymous memory that one site has mapped. */
struct mapped_site {
   uint32_t stack, region, thread;
   struct {
      uint64_t count, bytes;
   } peak, last; /* the peak is that of all mapped memory together */
   struct memory_use at_fullest;
};

/* Blocks that have free memory just below them, and its resident bytes. */
struct pinning_site {
   uint32_t stack;
   uint64_t blocks, bytes;
};

/* The first that failed from one stack. */
struct failed_allocation {
   uint64_t bytes;
   uint64_t allocations; /* that came before it */
   uint32_t stack;
   bool is_mapping;
   struct process_moment process;
};

struct process {
   unsigned pointer_bits;
   uint64_t peak_irmem_bytes;
   uint64_t peak_resident_bytes, peak_virtual_bytes; /* with irmem's own memory */

   /* The samples with the most address space in use, with the most resident memory, and with the
    * most that malloc held free while the program was at work; and the latest. */
   struct process_moment largest, fullest, loosest, last;
   struct process_moment *history; /* with resident bytes alone */
   bool has_mapped;                /* calls to mmap were recorded */
   struct mapped_site *mapped;
   struct pinning_site *pins; /* in the loosest */
   struct failed_allocation *failures;
   uint32_t history_count, mapped_count, pin_count, failure_count;
   uint64_t skipped_snapshots, unseen_heap_bytes;
};

#endif
