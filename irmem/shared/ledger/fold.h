/* How events become the ledger's figures. The profiled process folds them in batches, and a reader
 * outside folds those that were still waiting when the process was killed or fell idle.
 *
 * Each thread has its own ring of events, and each event has the number of a turn. A thread keeps
 * its turn until another takes the next, so folding by rising turn is folding in the order of the
 * calls, and the peak is exact.
 */
#ifndef IRMEM_SHARED_LEDGER_FOLD_H
#define IRMEM_SHARED_LEDGER_FOLD_H

#include "shared/ledger/ledger.h"

/* The events of one stream from `stream->folded` to `end`. */
struct fold_cursor {
   struct event_stream *stream;
   const struct event *ring;
   uint32_t end;
   uint32_t turn; /* of the first of them */
   struct fold_cursor *left, *right;
};

/* A queue gives the cursor with the earliest turn first. NULL is an empty one. A cursor that has no
 * events is not added. */
void fold_enqueue(struct fold_cursor **queue, struct fold_cursor *cursor);
struct fold_cursor *fold_dequeue(struct fold_cursor **queue);

/* Turns wrap round. */
static inline bool
fold_turn_is_later(uint32_t turn, uint32_t other)
{
   return (int32_t)(turn - other) > 0;
}

/* Keeps the stores before it from those after it, as seen once the process has been killed. */
static inline void
fold_order_stores(void)
{
   atomic_signal_fence(memory_order_seq_cst);
}

/* Must come before any change to the account's live bytes or blocks. */
static inline void
fold_save_at_peak(const struct ledger_header *header, struct account *account)
{
   if (account->saved_peak == header->peak_number)
      return;
   account->saved_bytes = account->bytes;
   account->saved_blocks = account->blocks;
   fold_order_stores();
   account->saved_peak = header->peak_number;
   fold_order_stores();
}

/* Gives the account its new figures and, unless `now` is NULL, notes a new peak. Doing so twice
 * does no harm. */
static inline void
fold_finish_change(struct ledger_header *header, struct account *account, uint64_t bytes,
                   uint32_t blocks, const struct ledger_moment *now)
{
   account->bytes = bytes;
   account->blocks = blocks;
   if (now && now->heap_bytes > header->peak.heap_bytes) {
      fold_order_stores();
      header->peak_number++;
      header->peak.allocations = now->allocations;
      header->peak.allocated_bytes = now->allocated_bytes;
      header->peak.milliseconds = header->milliseconds;
      fold_order_stores();
      header->peak.heap_bytes = now->heap_bytes;
   }
}

/* The change is noted in the stream first, so that a reader can finish it after a kill. */
static inline void
fold_change(struct ledger_header *header, struct event_stream *stream, struct account *account,
            int blocks, uint64_t bytes, struct ledger_moment *now)
{
   fold_save_at_peak(header, account);

   const uint64_t new_bytes = stream->new_bytes = account->bytes + bytes;
   const uint32_t new_blocks = stream->new_blocks = account->blocks + blocks;
   fold_order_stores();
   stream->begun = atomic_load_explicit(&stream->folded, memory_order_relaxed) + 1;
   fold_order_stores();
   now->heap_bytes += bytes;
   fold_finish_change(header, account, new_bytes, new_blocks, blocks > 0 ? now : NULL);
}

/* These three apply the stream's next event to its site's account, to the run's totals in `now` and
 * to the peak. `is_new` is false for EVENT_RESTORE. */
static inline void
fold_count_allocation(struct ledger_header *header, struct event_stream *stream,
                      const struct event *event, struct account *account, struct ledger_moment *now,
                      bool is_new)
{
   const uint64_t size = event->size;

   now->allocations += is_new;
   now->allocated_bytes += is_new ? size : 0;
   fold_change(header, stream, account, 1, size, now);
   if (!is_new)
      return;
   stream->last_block = event->word & ~(uint64_t)EVENT_BITS;
   account->allocations++;
   account->allocated_bytes += size;
   if (unlikely(event->word & EVENT_SMALL_STEP))
      account->small_steps += account->small_steps < UINT32_MAX;
}

static inline void
fold_count_free(struct ledger_header *header, struct event_stream *stream,
                const struct event *event, struct account *account, struct ledger_moment *now)
{
   fold_change(header, stream, account, -1, -event->size, now);
   account->temporary += event->word - EVENT_FREE == stream->last_block;
}

static inline void
fold_count_carving(const struct event *event, struct account *account)
{
   account->allocations++;
   account->allocated_bytes += event->size;
}

/* After each event, which its thread may then overwrite. */
static inline void
fold_advance(struct event_stream *stream)
{
   atomic_store_explicit(&stream->folded,
                         atomic_load_explicit(&stream->folded, memory_order_relaxed) + 1,
                         memory_order_release);
}

/* Folds the events of a copy of a ledger, given a cursor for each of its streams. Compiles and the
 * timeline stay as of the process's own last fold. It trusts no id. */
void fold_from_outside(struct ledger *ledger, struct fold_cursor *cursors);

#endif
