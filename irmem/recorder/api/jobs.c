#include "recorder/api/jobs.h"

#include "shared/base/system.h"

#include <string.h>

enum {
   QUEUE_LIMIT = 256,
   CONDITION_SIZE = sizeof(pthread_cond_t),
   NAME_REACH = 112, /* a queue starts with its name, this far at most from its first condition */
   COUNT_WORDS = 16, /* that are searched for its count of jobs */

   /* Another structure can have two condition variables too, and nothing takes its "jobs". */
   MOST_BEFORE_FIRST_TAKE = 256,
};

struct entry {
   struct job job;
   size_t number;
   struct entry *next;
};

/* The last two carry batches of calls. */
enum queue_kind {
   QUEUE_OF_JOBS,
   QUEUE_OF_GLTHREAD,
   QUEUE_OF_THREADED_CONTEXT
};

struct queue {
   struct lock lock;
   enum queue_kind kind;
   atomic_size_t added, taken;
   const char *behind;         /* its condition variables */
   unsigned count_words;       /* a bit for each word there that could be its count of jobs */
   struct entry *first, *last; /* only jobs of which something is known */
};

PER_RUN static const char *_Atomic conditions[QUEUE_LIMIT];
PER_RUN static struct queue queues[QUEUE_LIMIT];
PER_RUN static atomic_uint slots_used;

static enum queue_kind
kind_by_name(const char *condition)
{
   char before[NAME_REACH];
   const size_t size = system_peek((uintptr_t)condition - sizeof(before), before, sizeof(before));

   if (memmem(before, size, "gdrv", sizeof("gdrv")))
      return QUEUE_OF_THREADED_CONTEXT;
   return memmem(before, size, ":gl", sizeof(":gl")) ? QUEUE_OF_GLTHREAD : QUEUE_OF_JOBS;
}

void
jobs_note_condition(const void *condition)
{
   static _Thread_local const char *previous __attribute__((tls_model("initial-exec")));
   const char *first = previous;

   previous = condition;
   if (!first || (uintptr_t)condition - (uintptr_t)first != CONDITION_SIZE)
      return;

   previous = NULL;
   jobs_forget_condition(first);
   for (unsigned slot = 0; slot < QUEUE_LIMIT; slot++) {
      const char *none = NULL;
      if (!atomic_compare_exchange_strong(&conditions[slot], &none, first))
         continue;
      queues[slot] = (struct queue){.kind = kind_by_name(first),
                                    .behind = (const char *)condition + CONDITION_SIZE,
                                    .count_words = (1 << COUNT_WORDS) - 1};
      for (unsigned used = slots_used;
           used <= slot && !atomic_compare_exchange_weak(&slots_used, &used, slot + 1);)
         continue;
      return;
   }
}

struct queue *
jobs_queue_filled_by(const void *condition)
{
   for (unsigned slot = 0, used = slots_used; slot < used; slot++) {
      if (atomic_load_explicit(&conditions[slot], memory_order_relaxed) == condition)
         return &queues[slot];
   }
   return NULL;
}

struct queue *
jobs_queue_drained_by(const void *condition)
{
   return jobs_queue_filled_by((const char *)condition - CONDITION_SIZE);
}

bool
jobs_are_batched_in(uintptr_t start, size_t size)
{
   for (unsigned slot = 0; slot < slots_used; slot++) {
      if (queues[slot].kind == QUEUE_OF_THREADED_CONTEXT &&
          (uintptr_t)conditions[slot] - start < size)
         return true;
   }
   return false;
}

/* Those of the candidates that have this value. Until a job is taken, the structure may be no queue
 * and end sooner, so the kernel reads it. */
static unsigned
count_words_with(const struct queue *queue, size_t count)
{
   uint32_t words[COUNT_WORDS];
   size_t size = sizeof(words);
   unsigned found = 0;

   if (!queue->count_words)
      return 0;
   if (queue->taken && ((uintptr_t)queue->behind - 1) % SMALLEST_PAGE + size < SMALLEST_PAGE)
      memcpy(words, queue->behind, size);
   else
      size = system_peek((uintptr_t)queue->behind, words, size);
   for (size_t i = 0; i < size / sizeof(*words); i++)
      found |= (unsigned)(words[i] == count) << i;
   return found & queue->count_words;
}

struct queue *
jobs_queue_silently_drained(const void *mutex)
{
   struct queue *queue = jobs_queue_filled_by((const char *)mutex + sizeof(pthread_mutex_t));
   const size_t waiting = queue ? queue->added - queue->taken : 0;

   return waiting > 1 && count_words_with(queue, waiting - 1) ? queue : NULL;
}

/* The spans of jobs that never ran stay unfinished, and so unjudged. */
void
jobs_forget_condition(const void *condition)
{
   struct queue *queue = jobs_queue_filled_by(condition);

   if (queue)
      conditions[queue - queues] = NULL;
}

static struct job
describe_job(const struct queue *queue, struct thread_spans *spans)
{
   const struct span *span = spans->current;
   /* glthread's queue was empty as such a span began, so the batch has only the span's own call. */
   const bool is_own_call = queue->kind == QUEUE_OF_GLTHREAD && span && span->kind != SPAN_DRAW &&
                            span->kind != SPAN_DELETE;
   struct job job = {.is_batch = queue->kind != QUEUE_OF_JOBS && !is_own_call};

   if (job.is_batch) {
      job.program = spans->has_mixed_batch ? NULL : spans->batched;
      spans->batched = NULL;
      spans->has_mixed_batch = false;
   } else if (span && span->kind != SPAN_DELETE &&
              (queue->taken || queue->added < MOST_BEFORE_FIRST_TAKE)) {
      job.origin = span->origin;
   }
   return job;
}

void
jobs_add(struct queue *queue, struct thread *thread)
{
   lock_take(&queue->lock);
   const struct job job = describe_job(queue, &thread->spans);
   struct entry *entry = job.origin || job.program ? memory_alloc(sizeof(*entry)) : NULL;

   queue->added++;
   queue->count_words = count_words_with(queue, queue->added - queue->taken);
   if (entry) {
      *entry = (struct entry){job, queue->added, NULL};
      *(queue->first ? &queue->last->next : &queue->first) = entry;
      queue->last = entry;
      if (job.origin)
         spans_hold(job.origin);
   }
   lock_release(&queue->lock);
}

struct job
jobs_take(struct queue *queue)
{
   lock_take(&queue->lock);
   struct entry *entry = queue->first;
   struct job job = {.is_batch = queue->kind != QUEUE_OF_JOBS};

   queue->taken += queue->taken < queue->added;
   queue->count_words = count_words_with(queue, queue->added - queue->taken);
   if (entry && entry->number == queue->taken) {
      job = entry->job;
      queue->first = entry->next;
      memory_free(entry, sizeof(*entry));
   }
   lock_release(&queue->lock);
   return job;
}

size_t
jobs_before_first_take(const struct queue *queue)
{
   return queue->taken ? 0 : queue->added;
}
