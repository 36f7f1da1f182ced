/* What each span allocates and leaves alive, and so what each compile costs: its peak, what it
 * keeps, and for the worst, what each site had at that peak. A compile's figures are in the ledger
 * while it runs, so they are there if it is killed.
 *
 * A span's bytes are in the blocks that its thread allocates during it and does not itself free.
 * One that another thread frees meanwhile counts as kept: it was handed on, and only timing decides
 * whether it goes before the span ends or after. The fold keeps the set of their addresses, so the
 * figures are exact.
 */
#ifndef IRMEM_RECORDER_HEAP_COSTS_H
#define IRMEM_RECORDER_HEAP_COSTS_H

#include "recorder/heap/block_set.h"
#include "recorder/stacks/tables.h"

/* Once the span has allocated, this is under events_lock(). */
struct thread_costs {
   struct ledger_compile
      *compile; /* NULL outside a span. `unlisted` until that has proved to compile */
   struct ledger_compile unlisted;
   uint32_t id;                 /* in the ledger, or 0 */
   uint64_t allocations_before; /* the thread's count as the span began */
   struct block_set own_blocks; /* that it has allocated, and that are alive */
   VECTOR(uint64_t) log;        /* an entry for each of those blocks, and for some that are gone */
   bool freed_own_block;        /* in its last free */

   struct block_set abandoned_blocks; /* those of `own_blocks` that a look has found abandoned */
   uint64_t look_at;                  /* the compile's bytes at which the next look is due */
};

/* An entry has a block's address and part of its site, which tells it from a later block there. */
enum {
   ENTRY_SITE_SHIFT = 48
};

static inline uint64_t
spans_entry(uintptr_t start, uint32_t site)
{
   return (uint64_t)site << ENTRY_SITE_SHIFT | start;
}

static inline uintptr_t
spans_entry_start(uint64_t entry)
{
   return entry & (((uint64_t)1 << ENTRY_SITE_SHIFT) - 1);
}

struct thread;

/* These are for the calling thread, with no lock held but perhaps state_lock. Those that return
 * false have run out of memory. */
void costs_open(struct thread *thread);

/* Puts the span into the table of compiles, with the texts, the name and `is_job` of `description`.
 */
bool costs_list(struct thread *thread, const struct ledger_compile *description);

/* The log then has the blocks that the span has left alive, in the order of their allocation, until
 * the next one opens. `state` is what its compile is left in. */
bool costs_close(struct thread *thread, enum compile_state state);

/* For a look at the calling thread's compile at a new peak, with all threads stopped. The first
 * counts a block as abandoned until it is freed, and is false when memory runs out. */
bool costs_abandon(struct thread *thread, uintptr_t start, uint64_t size, uint32_t site,
                   struct abandonment why);
void costs_end_look(struct thread *thread);

/* These two are for the fold. `moment` is the run's count of allocations. */
void costs_add(struct thread *thread, uintptr_t start, uint64_t size, uint32_t site,
               struct account *account, uint64_t moment);

/* Returns the thread whose open span had allocated the block, or NULL. `likely_owner` is the thread
 * that frees the block or, without `is_free`, moves it to another site. */
struct thread *costs_remove(struct thread *likely_owner, uintptr_t start, uint64_t size,
                            uint32_t site, struct account *account, bool is_free);

#endif
