/* The rest of the process, beside its heap. A figure that was not measured is 0. */
#ifndef IRMEM_READER_MODEL_PROCESS_H
#define IRMEM_READER_MODEL_PROCESS_H

#include <stdint.h>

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

/* The key of a figure, in a profile and in JSON, and its label. */
static const struct {
   const char *key, *label;
} process_figures[PROCESS_FIGURE_COUNT] = {
   {"heap_bytes", "heap in use"},
   {"malloc_free_bytes", "free inside malloc"},
   {"library_bytes", "programs and libraries"},
   {"stack_bytes", "thread stacks"},
   {"other_bytes", "other mappings"},
   {"irmem_bytes", "irmem's own"},
   {"virtual_bytes", "address space"},
   {"resident_bytes", "resident"},
   {"largest_free_range", "largest free range"},
};

/* The first that failed from one stack. */
struct failed_allocation {
   uint64_t bytes;
   uint64_t allocations; /* that came before it */
   uint32_t stack;
   uint64_t process[PROCESS_FIGURE_COUNT];
};

struct process {
   unsigned pointer_bits;
   uint64_t peak_irmem_bytes;
   uint64_t peak_resident_bytes, peak_virtual_bytes; /* with irmem's own memory */
   uint64_t largest[PROCESS_FIGURE_COUNT]; /* the sample with the most address space in use */
   uint64_t last[PROCESS_FIGURE_COUNT];
   uint64_t skipped_snapshots;
   struct failed_allocation *failures;
   uint32_t failure_count;
};

#endif
