/* What the ledger has of the process beyond its heap. */
#ifndef IRMEM_SHARED_LEDGER_PROCESS_H
#define IRMEM_SHARED_LEDGER_PROCESS_H

#include "shared/memory_part.h"

#include <stdint.h>

enum {
   LEDGER_MOST_PINS = 32
};

struct memory_amount {
   int64_t bytes, resident_bytes;
};

/* The whole process at one moment. -1 stands for what is not known. */
struct process_sample {
   int64_t allocations, milliseconds, heap_bytes;
   struct memory_amount all;
   struct memory_amount parts[MEMORY_UNEXPLAINED];
   int64_t library_bytes, largest_free_range;
   /* Of malloc's free resident bytes: what malloc_trim would give back, and what lies at the top
    * of threads' arenas, where that call leaves it. */
   int64_t trimmable_bytes, arena_top_bytes;
};

/* The anonymous memory that one site has mapped. Its peak is saved as an account's is. */
struct mapped_account {
   uint64_t bytes, saved_bytes;
   uint32_t ranges, saved_ranges;
   uint32_t saved_peak;
   uint32_t site;
   struct memory_amount at_fullest;
};

/* The blocks of one site group that have free memory just below them, and its resident bytes. */
struct pin {
   uint64_t bytes;
   uint32_t site, blocks;
};

struct ledger_process {
   /* Ids of samples, or 0: the one with the most address space and the one with the most resident
    * memory, both without irmem's own, and the one in which malloc holds the most free. */
   uint32_t largest, fullest, loosest;
   uint32_t mapped_peak_number;
   struct pin pins[LEDGER_MOST_PINS]; /* in the loosest */
};

#endif
