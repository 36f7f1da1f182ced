#include "recorder/heap/fold.h"

#include "recorder/heap/blocks.h"
#include "recorder/heap/events.h"
#include "recorder/heap/timeline.h"
#include "recorder/state/state.h"

PER_RUN atomic_bool fold_lost_sites;

/* The fold works on the first, and copies it to the second for other threads. */
PER_RUN static struct ledger_moment now, totals;
PER_RUN static uint64_t peak_bytes;

struct ledger_moment
fold_totals(void)
{
   return (struct ledger_moment){.allocations = FIGURE_GET(totals.allocations),
                                 .allocated_bytes = FIGURE_GET(totals.allocated_bytes),
                                 .heap_bytes = FIGURE_GET(totals.heap_bytes)};
}

uint64_t
fold_peak_bytes(void)
{
   return FIGURE_GET(peak_bytes);
}

uint64_t
fold_live_bytes(void)
{
   const struct thread *thread = threads_self;
   int64_t live = (int64_t)fold_totals().heap_bytes;

   if (thread && thread->stream->written != thread->stream->folded)
      live += thread->net - FIGURE_GET(thread->folded_net);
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
fold_free(struct thread *thread, struct ledger_header *header, struct event_stream *stream,
          const struct event *event)
{
   const uintptr_t start = event->word - EVENT_FREE;
   if (unlikely(!unlist_block(start, event->site)))
      return;

   struct account *account = tables_account(event->site);
   fold_count_free(header, stream, event, account, &now);
   timeline_note_free(account, event->size, now.heap_bytes);
   thread->costs.freed_own_block =
      costs_remove(thread, start, event->size, event->site, account, true) == thread;
}

static inline void
fold_allocation(struct thread *thread, struct ledger_header *header, struct event_stream *stream,
                const struct event *event, bool is_new)
{
   const uintptr_t start = event->word & ~(uint64_t)EVENT_BITS;
   if (unlikely(!list_block(start)))
      return;

   struct account *account = tables_account(event->site);
   fold_count_allocation(header, stream, event, account, &now, is_new);
   timeline_note_allocation(account, event->size, now.heap_bytes);
   if (event->word & EVENT_IN_SPAN && (is_new || thread->costs.freed_own_block))
      costs_add(thread, start, event->size, event->site, account, now.allocations);
}

__attribute__((noinline)) static void
fold_rare_event(struct thread *thread, const struct event *event)
{
   if ((event->word & EVENT_KIND_MASK) == EVENT_RESTORE)
      fold_allocation(thread, ledger.header, thread->cursor.stream, event, false);
   else
      fold_count_carving(event, tables_account(event->site));
}

/* Folds the events of the cursor's turn, as far as the end of the ring, and returns how many. */
__attribute__((flatten, noinline)) static uint32_t
fold_turn(struct thread *thread)
{
   struct ledger_header *header = ledger.header;
   struct event_stream *stream = thread->cursor.stream;
   const uint32_t position = atomic_load_explicit(&stream->folded, memory_order_relaxed);
   const uint32_t index = position % LEDGER_RING_EVENTS, waiting = thread->cursor.end - position;
   const struct event *const first = &thread->cursor.ring[index];
   const struct event *end =
      first + (waiting < LEDGER_RING_EVENTS - index ? waiting : LEDGER_RING_EVENTS - index);
   const uint64_t heap_before = now.heap_bytes;

   if (end[-1].turn != first->turn) {
      for (end = first; end->turn == first->turn;)
         end++;
   }
   for (const struct event *event = first; event != end; event++) {
      if ((event->word & EVENT_KIND_MASK) == EVENT_ALLOCATE)
         fold_allocation(thread, header, stream, event, true);
      else if (likely((event->word & EVENT_KIND_MASK) == EVENT_FREE))
         fold_free(thread, header, stream, event);
      else
         fold_rare_event(thread, event);
      fold_advance(stream);
   }
   FIGURE_SET(thread->folded_net, thread->folded_net + (int64_t)(now.heap_bytes - heap_before));
   return end - first;
}

/* An event that is published too late for its turn is folded first the next time. That is a true
 * order too: its call had not returned, so nothing that has been folded can have followed from it.
 */
void
fold_all(uint32_t last_turn)
{
   struct fold_cursor *queue = NULL, *cursor;
   uint64_t calls = 0;

   ASSERT(events_are_locked());
   threads_foreach(thread) {
      thread->cursor.end = thread->cursor.stream->written;
      fold_enqueue(&queue, &thread->cursor);
   }
   while ((cursor = fold_dequeue(&queue)) && !fold_turn_is_later(cursor->turn, last_turn)) {
      calls += fold_turn((struct thread *)((char *)cursor - offsetof(struct thread, cursor)));
      fold_enqueue(&queue, cursor);
   }

   const uint64_t allocated = now.allocated_bytes - totals.allocated_bytes;
   const int64_t freed = (int64_t)(allocated + totals.heap_bytes - now.heap_bytes);
   FIGURE_SET(totals.allocations, now.allocations);
   FIGURE_SET(totals.allocated_bytes, now.allocated_bytes);
   FIGURE_SET(totals.heap_bytes, now.heap_bytes);
   if (!calls)
      return;
   FIGURE_SET(peak_bytes, ledger.header->peak.heap_bytes);
   timeline_count_work(calls + ((allocated + (freed > 0 ? freed : 0)) >> EVENTS_WORK_SHIFT), now);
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
