/* What a block's coming and going does to the figures: to its site's account, to its maker's use,
 * and to a thread's share of the heap. The caller holds the lock of the account's owner, or is
 * alone. */
#ifndef IRMEM_RECORDER_HEAP_ACCOUNTS_H
#define IRMEM_RECORDER_HEAP_ACCOUNTS_H

#include "recorder/heap/blocks.h"
#include "recorder/heap/threads.h"

/* `blocks` is 1 or -1, and `bytes` has that sign. */
static inline void
accounts_change(struct account *account, struct thread *owner, int blocks, int64_t bytes)
{
   const uint32_t peak_number = ledger.header->peak_number;

   if (account->saved_peak != peak_number) {
      account->saved_bytes = account->bytes;
      account->saved_blocks = account->blocks;
      atomic_signal_fence(memory_order_seq_cst);
      account->saved_peak = peak_number;
      atomic_signal_fence(memory_order_seq_cst);
   }
   account->bytes += bytes;
   account->blocks += blocks;
   owner->makers.items[account->maker].bytes += bytes;
}

/* What the block takes up in glibc's heaps: nothing if it has a mapping of its own. */
static inline int64_t
accounts_arena_bytes(const struct block *block)
{
   const bool is_mapped = unlikely(block->usable >= (1 << BLOCK_PAGE_SHIFT) - BLOCK_ALIGNMENT) &&
                          blocks_allocator.has_size_words && !blocks_size_by_word(block->start);
   return is_mapped ? 0 : (int64_t)(block->usable + sizeof(size_t));
}

static inline void
accounts_add_to_share(struct heap_share *share, const struct block *block)
{
   const int64_t bytes = share->bytes + (int64_t)block->size;

   __atomic_store_n(&share->bytes, bytes, __ATOMIC_RELAXED);
   share->high = bytes > share->high ? bytes : share->high;
   share->arena_bytes += accounts_arena_bytes(block);
}

static inline void
accounts_take_from_share(struct heap_share *share, const struct block *block)
{
   const int64_t bytes = share->bytes - (int64_t)block->size;

   __atomic_store_n(&share->bytes, bytes, __ATOMIC_RELAXED);
   share->low = bytes < share->low ? bytes : share->low;
   share->arena_bytes -= accounts_arena_bytes(block);
}

#endif
