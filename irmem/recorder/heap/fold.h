/* The one fold: turns the events of all threads, in their order, into the accounts and the peak,
 * the map of live blocks, the costs of compiles and the timeline. */
#ifndef IRMEM_RECORDER_HEAP_FOLD_H
#define IRMEM_RECORDER_HEAP_FOLD_H

#include "recorder/heap/threads.h"

/* A block was freed whose tail had been overwritten, so its site still has its bytes. */
extern atomic_bool fold_lost_sites;

/* The run so far, as of the last fold. Any thread may ask at any time. */
struct ledger_moment fold_totals(void);
uint64_t fold_peak_bytes(void);

/* The same for the heap, but with the calling thread's latest calls. It is exact while threads are
 * stopped. */
uint64_t fold_live_bytes(void);

/* The rest need events_lock(). This folds what has been published in turns up to the given one. */
void fold_all(uint32_t last_turn);

/* Counts a live block towards another site of the same thread. */
void fold_move_block(uintptr_t start, size_t size, uint32_t from, uint32_t to);

#endif
