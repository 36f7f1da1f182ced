#include "recorder/heap/fold.h"

#include "recorder/heap/blocks.h"
#include "recorder/heap/events.h"
#include "recorder/heap/timeline.h"
#include "recorder/state/state.h"

enum {
   LOOK_AHEAD = 8
};

PER_RUN atomic_bool fold_lost_sites;

PER_RUN static struct ledger_moment totals;

struct ledger_moment
fold_totals(void)
{
   return (struct ledger_moment){
      .allocations = __atomic_load_n(&totals.allocations, __ATOMIC_RELAXED),
      .allocated_bytes = __atomic_load_n(&totals.allocated_bytes, __ATOMIC_RELAXED),
      .heap_bytes = __atomic_load_n(&totals.heap_bytes, __ATOMIC_RELAXED)};
}

uint64_t
fold_live_bytes(void)
{
   const struct thread *thread = threads_self;
   int64_t live = (int64_t)fold_totals().heap_bytes;

   if (thread && thread->stream->written != thread->stream->folded)
      live += thread->net - __atomic_load_n(&thread->folded_net, __ATOMIC_RELAXED);
   return live > 0 ? live : 0;
}

/* These two keep the map of blocks, and return whether the event counts. */
static inline bool
list_block(uintptr_t start)
{
   block_word *word = blocks_word(start);

   if (unlikely(!word) && !(word = blocks_add_leaf(start))) {
      state_fail_for_memory();
      return false;
   }
   if (unlikely(blocks_set_live(word, start, true)))
      blocks_note_unseen_free();
   return true;
}

static inline bool
unlist_block(uintptr_t start, uint32_t site)
{
   block_word *word = blocks_word(start);

   if (unlikely(!word || !blocks_set_live(word, start, false)))
      return false;
   if (unlikely(!site))
      fold_lost_sites = true;
   return site;
}

static inline void
fold_one(struct thread *thread, struct ledger_header *header, uint32_t position, struct event event,
         struct ledger_moment *now)
{
   struct event_stream *stream = thread->cursor.stream;
   const uintptr_t start = event.word & ~(uint64_t)EVENT_BITS;
   const enum event_kind kind = event.word & EVENT_KIND_MASK;
   struct account *account = tables_account(event.site);

   if (kind == EVENT_FREE) {
      if (unlikely(!unlist_block(start, event.site)))
         return;
      fold_event(header, stream, position, event, account, now);
      thread->costs.freed_own_block =
         costs_remove(thread, start, event.size, event.site, account, true) == thread;
      timeline_note_free(account, event.size, now->heap_bytes);
   } else if (likely(kind != EVENT_CARVE)) {
      if (unlikely(!list_block(start)))
         return;
      fold_event(header, stream, position, event, account, now);
      if (event.word & EVENT_IN_SPAN &&
          (likely(kind == EVENT_ALLOCATE) || thread->costs.freed_own_block))
         costs_add(thread, start, event.size, event.site, account, now->allocations);
      timeline_note_allocation(account, event.size, now->heap_bytes);
   } else {
      fold_event(header, stream, position, event, account, now);
      return;
   }
   timeline_count_work(events_work(event.size), *now);
}

static inline void
prefetch(const struct event *event)
{
   __builtin_prefetch(tables_account(event->site), 1);
   __builtin_prefetch((const void *)blocks_word(event->word), 1);
}

/* Folds the thread's events for as long as they are of the cursor's turn. */
__attribute__((flatten)) static inline void
fold_turn(struct thread *thread, struct ledger_moment *now)
{
   struct ledger_header *header = ledger.header;
   struct event_stream *stream = thread->cursor.stream;
   const struct event *ring = thread->cursor.ring;
   const uint32_t end = thread->cursor.end, turn = thread->cursor.turn;
   const uint64_t heap_before = now->heap_bytes;
   uint32_t position = atomic_load_explicit(&stream->folded, memory_order_relaxed);

   do {
      if (likely(end - position > LOOK_AHEAD))
         prefetch(&ring[(position + LOOK_AHEAD) % LEDGER_RING_EVENTS]);
      fold_one(thread, header, position, ring[position % LEDGER_RING_EVENTS], now);
      atomic_store_explicit(&stream->folded, ++position, memory_order_release);
   } while (position != end && ring[position % LEDGER_RING_EVENTS].turn == turn);
   __atomic_store_n(&thread->folded_net,
                    thread->folded_net + (int64_t)(now->heap_bytes - heap_before),
                    __ATOMIC_RELAXED);
}

/* An event that is published too late for its turn is folded first the next time. That is a true
 * order too: its call had not returned, so nothing that has been folded can have followed from it.
 */
void
fold_all(uint32_t last_turn)
{
   struct fold_cursor *queue = NULL, *cursor;
   struct ledger_moment now = totals;

   ASSERT(events_are_locked());
   threads_foreach(thread) {
      thread->cursor.end = thread->cursor.stream->written;
      fold_enqueue(&queue, &thread->cursor);
   }
   while ((cursor = fold_dequeue(&queue)) && !fold_turn_is_later(cursor->turn, last_turn)) {
      fold_turn((struct thread *)((char *)cursor - offsetof(struct thread, cursor)), &now);
      fold_enqueue(&queue, cursor);
   }
   __atomic_store_n(&totals.allocations, now.allocations, __ATOMIC_RELAXED);
   __atomic_store_n(&totals.allocated_bytes, now.allocated_bytes, __ATOMIC_RELAXED);
   __atomic_store_n(&totals.heap_bytes, now.heap_bytes, __ATOMIC_RELAXED);
}

void
fold_move_block(uintptr_t start, size_t size, uint32_t from, uint32_t to)
{
   struct account *old = tables_account(from), *new = tables_account(to);

   ASSERT(events_are_locked());
   fold_save_at_peak(ledger.header, old);
   fold_save_at_peak(ledger.header, new);
   fold_finish_change(ledger.header, old, old->bytes - size, old->blocks - 1, NULL);
   fold_finish_change(ledger.header, new, new->bytes + size, new->blocks + 1, NULL);
   timeline_note_free(old, size, totals.heap_bytes);
   timeline_note_allocation(new, size, totals.heap_bytes);

   struct thread *owner = costs_remove(threads_self, start, size, from, old, false);
   if (owner)
      costs_add(owner, start, size, to, new, totals.allocations);
}
