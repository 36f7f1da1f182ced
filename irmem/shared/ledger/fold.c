#include "shared/ledger/fold.h"

#include "shared/ledger/records.h"

/* The queue is a skew heap, which needs no memory besides the cursors. */
static struct fold_cursor *
merge(struct fold_cursor *one, struct fold_cursor *other)
{
   struct fold_cursor *root, **link = &root;

   while (one && other) {
      struct fold_cursor *first = fold_turn_is_later(one->turn, other->turn) ? other : one;
      other = first == one ? other : one;
      one = first->right;
      first->right = first->left;
      *link = first;
      link = &first->left;
   }
   *link = one ? one : other;
   return root;
}

void
fold_enqueue(struct fold_cursor **queue, struct fold_cursor *cursor)
{
   const uint32_t position = atomic_load_explicit(&cursor->stream->folded, memory_order_relaxed);
   if (position == cursor->end)
      return;

   cursor->turn = cursor->ring[position % LEDGER_RING_EVENTS].turn;
   cursor->left = cursor->right = NULL;
   *queue = merge(*queue, cursor);
}

struct fold_cursor *
fold_dequeue(struct fold_cursor **queue)
{
   struct fold_cursor *first = *queue;

   if (first)
      *queue = merge(first->left, first->right);
   return first;
}

static const struct event *
next_event(const struct fold_cursor *cursor)
{
   return &cursor->ring[cursor->stream->folded % LEDGER_RING_EVENTS];
}

static struct account *
account_of(struct ledger *ledger, const struct event *event)
{
   return event->site - 1 < ledger->accounts.count
             ? pool_item(&ledger->accounts, event->site, sizeof(struct account))
             : NULL;
}

/* If the process was killed in the middle of an event, its run totals may lack that one call. */
static void
finish_interrupted_event(struct ledger *ledger, struct fold_cursor *cursor)
{
   struct event_stream *stream = cursor->stream;
   struct account *account = account_of(ledger, next_event(cursor));
   if (stream->folded == cursor->end || stream->begun != stream->folded + 1 || !account)
      return;

   fold_finish_change(ledger->header, account, stream->new_bytes, stream->new_blocks, NULL);
   const struct ledger_moment now = records_now(ledger);
   fold_finish_change(ledger->header, account, stream->new_bytes, stream->new_blocks, &now);
   fold_advance(stream);
}

static void
fold_next(struct ledger *ledger, struct fold_cursor *cursor, struct ledger_moment *now)
{
   const struct event *event = next_event(cursor);
   const enum event_kind kind = event->word & EVENT_KIND_MASK;
   struct account *account = account_of(ledger, event);
   if (!account)
      return;

   /* The streams of a running process are copied one by one, so a free can lack its allocation. */
   if (kind == EVENT_CARVE)
      fold_count_carving(event, account);
   else if (kind != EVENT_FREE)
      fold_count_allocation(ledger->header, cursor->stream, event, account, now,
                            kind == EVENT_ALLOCATE);
   else if (account->blocks && account->bytes >= event->size)
      fold_count_free(ledger->header, cursor->stream, event, account, now);
}

void
fold_from_outside(struct ledger *ledger, struct fold_cursor *cursors)
{
   struct fold_cursor *queue = NULL;

   for (uint32_t i = 0; i < ledger->streams.count; i++) {
      finish_interrupted_event(ledger, &cursors[i]);
      fold_enqueue(&queue, &cursors[i]);
   }

   struct ledger_moment now = records_now(ledger);
   for (struct fold_cursor *cursor; (cursor = fold_dequeue(&queue)); fold_enqueue(&queue, cursor)) {
      fold_next(ledger, cursor, &now);
      fold_advance(cursor->stream);
   }
}
