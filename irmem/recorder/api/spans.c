#include "recorder/api/spans.h"

PER_RUN struct span_counts spans_counts;

struct span *
spans_begin(struct thread *thread, const char *call, enum span_kind kind, struct handle *subject,
            struct span *origin)
{
   struct thread_spans *spans = &thread->spans;

   ASSERT(!spans->current);
   if (!spans->spare && !(spans->spare = memory_alloc(sizeof(struct span))))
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

   threads_begin_turn(thread);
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

bool
spans_hand_in(struct thread *thread, struct span *origin)
{
   const struct thread_costs *costs = &thread->costs;

   if (!vector_reserve(&origin->left, origin->left.count + costs->log.count))
      return false;
   vector_foreach(&costs->log, entry)
      origin->left.items[origin->left.count++] = *entry;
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
