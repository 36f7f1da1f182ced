/* Which parts of large blocks are never written. Some blocks of each maker are cleared as they are
 * allocated, and read as they go: a part that is zero in all of them has not been put to use. */
#ifndef IRMEM_RECORDER_HEAP_PROBES_H
#define IRMEM_RECORDER_HEAP_PROBES_H

#include "recorder/stacks/tables.h"

enum {
   PROBES_SMALLEST_BLOCK = 8 << 10
};

struct probe_result {
   uint64_t allocations; /* of large blocks, by that maker */
   size_t size;          /* of each that was read */
   size_t clear_bytes;   /* their longest run of zeroes in common, or 0 if that is under a half */
};

/* For a new block of at least the smallest size, and for one that is about to go. No lock may be
 * held. False when memory runs out. */
bool probes_note_new(uintptr_t start, size_t size, uint32_t site, bool may_clear);
void probes_note_free(uintptr_t start, size_t size);

/* Reads the blocks that are still alive. These two need all threads stopped. */
void probes_read_live(void);
struct probe_result probes_result(uint32_t maker);

#endif
