#include "recorder/api/spans.h"

#include "recorder/heap/blocks.h"
#include "recorder/heap/threads.h"

enum {
   FIRST_LOG_SIZE = 1 << 14
};

PER_RUN struct span_counts spans_counts;

static void
point_into_log(struct thread_spans *spans)
{
   spans->next = spans->log.items + spans->log.count;
   spans->end = spans->log.items + spans->log.bytes / sizeof(uint64_t);
}

struct span *
spans_begin(struct thread *thread, const char *call, enum span_kind kind, struct handle *subject,
            struct span *origin)
{
   struct thread_spans *spans = &thread->spans;

   ASSERT(!spans->current);
   if (!vector_reserve(&spans->log, (size_t)FIRST_LOG_SIZE - 1) ||
       (!spans->spare && !(spans->spare = memory_alloc(sizeof(struct span)))))
      return NULL;

   struct span *span = spans->spare;
   spans->spare = NULL;
   *span = (struct span){.call = call,
                         .kind = kind,
                         .subject = subject,
                         .sources = origin    ? origin->sources
                                    : subject ? subject->sources
                                              : NULL,
                         .is_job = spans->queue,
                         .allocations_before = thread->allocations,
                         .origin = origin ? origin : span,
                         .unfinished = 1};
   if (!origin && subject && kind != SPAN_DRAW)
      subject->open_spans++;
   if (!span->is_job && (kind == SPAN_COMPILE || kind == SPAN_LINK))
      spans_counts.compiles++;

   spans->log.count = 0;
   point_into_log(spans);
   atomic_store_explicit(&spans->current, span, memory_order_release);
   return span;
}

static bool
has_allocated_enough(const struct thread *thread, const struct span *span)
{
   return thread->allocations - span->allocations_before >= SPAN_FEWEST_FOR_A_VARIANT;
}

bool
spans_is_compile(const struct thread *thread)
{
   const struct span *span = thread->spans.current;

   if (!span || span->kind == SPAN_CREATE || span->kind == SPAN_DELETE)
      return false;
   return (span->kind != SPAN_DRAW && !span->is_job) || has_allocated_enough(thread, span);
}

struct span *
spans_end(struct thread *thread)
{
   struct thread_spans *spans = &thread->spans;
   struct span *span = spans->current, *origin = span->origin;

   if (thread->allocations != span->allocations_before)
      origin->allocations += thread->allocations - span->allocations_before;
   if (span->subject && !span->is_job && !span->subject->site && span->kind != SPAN_DRAW &&
       span->kind != SPAN_DELETE && thread->allocations != span->allocations_before) {
      span->subject->site = thread->last_site;
      span->subject->call = span->call;
   }
   spans->log.count = spans->next ? spans->next - spans->log.items : 0;
   spans->next = spans->end = NULL;
   atomic_store_explicit(&spans->current, NULL, memory_order_release);
   if (span != origin)
      spans->spare = span;
   return origin;
}

bool
spans_entry_is_of(uint64_t entry, uint32_t site)
{
   return spans_entry(spans_entry_start(entry), site) == entry ||
          (site && (tables_site(site)->roles ||
                    (tables_site(site)->tag && tables_tag(tables_site(site)->tag)->described)));
}

static void
drop_freed_blocks(struct thread_spans *spans)
{
   uint64_t *kept = spans->log.items;

   vector_foreach(&spans->log, entry) {
      *kept = *entry;
      kept += blocks_is_live(spans_entry_start(*entry));
   }
   spans->log.count = kept - spans->log.items;
}

/* Leaves the latest entry for each address. A compile uses the same ones again and again. */
static bool
drop_repeats(struct thread_spans *spans)
{
   uint64_t *const first = spans->log.items, *const end = first + spans->log.count, *kept = end;
   struct map seen = {0};

   if (!map_reserve(&seen, spans->log.count + 1))
      return false;
   for (const uint64_t *entry = end; entry-- > first;) {
      kept[-1] = *entry;
      kept -= !(*map_at(&seen, spans_entry_start(kept[-1])))++;
   }
   map_free(&seen);
   spans->log.count = end - kept;
   memmove(first, kept, spans->log.count * sizeof(*first));
   return true;
}

__attribute__((noinline)) bool
spans_grow_log(struct thread_spans *spans)
{
   spans->log.count = spans->next - spans->log.items;
   spans->next = spans->end = NULL;
   drop_freed_blocks(spans);
   if (!drop_repeats(spans) || !vector_reserve(&spans->log, 4 * spans->log.count))
      return false;
   point_into_log(spans);
   return true;
}

bool
spans_hand_in(struct thread *thread, struct span *origin)
{
   struct thread_spans *spans = &thread->spans;

   drop_freed_blocks(spans);
   if (!drop_repeats(spans) ||
       !vector_reserve(&origin->left, origin->left.count + spans->log.count))
      return false;
   memcpy(origin->left.items + origin->left.count, spans->log.items,
          spans->log.count * sizeof(uint64_t));
   origin->left.count += spans->log.count;
   return true;
}

void
spans_hold(struct span *origin)
{
   origin->unfinished++;
   spans_counts.jobs_queued++;
}

bool
spans_release(struct span *origin)
{
   return origin->unfinished == 1 || !--origin->unfinished;
}

void
spans_free(struct thread *thread, struct span *origin)
{
   if (origin->subject && origin->kind != SPAN_DRAW)
      origin->subject->open_spans--;
   if (origin->left.items)
      vector_free(&origin->left);
   if (thread->spans.spare)
      memory_free(origin, sizeof(*origin));
   else
      thread->spans.spare = origin;
}

void
spans_forget(struct thread *thread)
{
   struct thread_spans *spans = &thread->spans;

   costs_abandon(thread);
   *spans = (struct thread_spans){.log = spans->log, .spare = spans->spare};
}
