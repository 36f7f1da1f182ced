/* Follows jobs through Mesa's util_queue, which hands them to a driver's worker threads.
 *
 * A queue has two condition variables, one behind the other. Under its mutex, the first is
 * signalled once for each job that is added, and the second once for each that a worker takes, in
 * the same order. A worker that is done takes the next job, or waits on the first. So no symbol and
 * no layout is needed.
 *
 * With UTIL_QUEUE_INIT_WAKE_AT_HALF_EMPTY, a worker that leaves the queue more than half full gives
 * no signal. That shows as it unlocks the mutex, which lies in front of the first condition
 * variable: the queue's own count of jobs is then one below the signals'. The count is whichever
 * word behind the condition variables has agreed with the signals so far.
 */
#ifndef IRMEM_RECORDER_API_JOBS_H
#define IRMEM_RECORDER_API_JOBS_H

#include "recorder/api/spans.h"

struct queue;

struct job {
   struct span *origin;    /* held for it, or NULL */
   struct handle *program; /* for a batch of draws that all use this one */
   bool is_batch;
};

/* For each condition variable, as it is initialised and destroyed. */
void jobs_note_condition(const void *condition);
void jobs_forget_condition(const void *condition);

/* The queue that has this as its first condition variable, or as its second. NULL if none does. */
struct queue *jobs_queue_filled_by(const void *condition);
struct queue *jobs_queue_drained_by(const void *condition);

/* The queue from which the thread that holds this mutex has taken a job with no signal, or NULL. */
struct queue *jobs_queue_silently_drained(const void *mutex);

/* Whether this memory has the queue of a threaded context, and so its batches of calls. */
bool jobs_are_batched_in(uintptr_t start, size_t size);

void jobs_add(struct queue *queue, struct thread *thread);
struct job jobs_take(struct queue *queue);

/* How many have been added, or 0 once one has been taken. */
size_t jobs_before_first_take(const struct queue *queue);

/* For each draw, so that a batch of them has a program. */
static inline void
jobs_note_draw(struct thread_spans *spans, struct handle *program)
{
   spans->has_mixed_batch |= !program || (spans->batched && spans->batched != program);
   spans->batched = program;
}

#endif
