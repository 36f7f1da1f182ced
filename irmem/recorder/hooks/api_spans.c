/* The half of api.h that begins and ends spans, for calls and for jobs. A draw that compiles
 * nothing takes no lock. */
#include "recorder/hooks/api.h"

#include "recorder/api/jobs.h"
#include "recorder/api/uses.h"
#include "recorder/looks/compiles.h"
#include "recorder/rules/rising.h"
#include "recorder/state/state.h"

static struct thread *
enter(void)
{
   return state_is_recording() ? threads_enter() : NULL;
}

static bool
begin(struct thread *thread, const char *call, enum span_kind kind, struct handle *subject,
      struct span *origin)
{
   const bool begun = spans_begin(thread, call, kind, subject, origin);

   if (!begun || !costs_begin(thread))
      state_fail_for_memory();
   return begun;
}

static bool
is_of_interest(const struct span *origin)
{
   return origin->subject && origin->kind != SPAN_DELETE &&
          (origin->kind != SPAN_DRAW || spans_have_compiled(origin));
}

/* A draw and its jobs end in any order, and only their sum shows whether it has compiled. So each
 * hands in what it has left, and the last one decides. Returns whether this was the last. */
static bool
hand_in(struct thread *thread, struct span *origin, bool is_job, bool succeeded)
{
   lock_take(&state_lock);
   const bool had_memory =
      spans_hand_in(thread, origin) && (is_job || compiles_note_result(origin, succeeded));
   const bool is_over = spans_release(origin);
   if (is_over && origin->kind == SPAN_DRAW && is_of_interest(origin))
      origin->subject->was_drawn_with = true;
   if (!had_memory || (is_over && is_of_interest(origin) && !compiles_finish(origin)) ||
       !rising_sample_if_due())
      state_fail_for_memory();
   lock_release(&state_lock);
   return is_over;
}

static void
end(struct thread *thread, bool succeeded)
{
   if (!costs_end(thread))
      state_fail_for_memory();

   const bool is_job = thread->spans.current->is_job;
   const bool was_queued = thread->spans.current->origin != thread->spans.current;
   struct span *origin = spans_end(thread);
   const bool has_company = origin->unfinished > 1;
   const bool is_over =
      (has_company ? !!origin->subject : is_of_interest(origin)) && state_is_recording()
         ? hand_in(thread, origin, is_job, succeeded)
         : spans_release(origin);

   threads_end_turn(thread);
   if (is_over)
      spans_free(thread, origin);
   if (was_queued)
      spans_counts.jobs_done++;
}

static bool
prepare(struct handle *first)
{
   for (struct handle *handle = first; handle; handle = handle->next_in_call) {
      if (!compiles_prepare(handle))
         return false;
   }
   return !first->next_in_call || handles_join_sources(first);
}

bool
irmem_api_begin(const char *call, enum span_kind kind, struct handle *subject)
{
   const bool compiles = subject && (kind == SPAN_COMPILE || kind == SPAN_LINK);

   if (compiles)
      compiles_await(subject);
   struct thread *thread = enter();
   if (!thread)
      return false;

   bool begun = !thread->spans.current;
   if (begun && compiles) {
      lock_take(&state_lock);
      if (!prepare(subject))
         state_fail_for_memory();
      lock_release(&state_lock);
   }
   begun = begun && begin(thread, call, kind, subject, NULL);
   threads_leave(thread);
   return begun;
}

bool
irmem_api_begin_draw(const char *call, enum draw_kind kind)
{
   const bool is_new_draw = kind == DRAW_NEW;
   struct handle *program = handles_drawing(irmem_api_current_context());

   /* A first draw can change what the link has left. */
   if (is_new_draw && program && unlikely(program->open_spans))
      compiles_await(program);
   struct thread *thread = enter();
   if (!thread)
      return false;

   const bool begun = !thread->spans.current && begin(thread, call, SPAN_DRAW, program, NULL);
   if (is_new_draw || (program && !thread->spans.batched))
      jobs_note_draw(&thread->spans, program);
   if (program && kind != DRAW_CHANGE)
      uses_note(program, true);
   threads_leave(thread);
   return begun;
}

void
irmem_api_end(bool succeeded)
{
   struct thread *thread = threads_self && threads_self->spans.current ? threads_enter() : NULL;
   if (!thread)
      return;

   const bool was_resumed = thread->spans.queue == thread->spans.current->origin;
   end(thread, succeeded);
   if (was_resumed)
      thread->spans.queue = NULL;
   threads_leave(thread);
}

struct span *
irmem_api_defer(void)
{
   struct span *span = threads_self ? threads_self->spans.current : NULL;

   if (span)
      spans_hold(span);
   return span;
}

bool
irmem_api_resume(struct span *deferred, bool is_last)
{
   struct thread *thread = deferred ? enter() : NULL;
   if (!thread)
      return false;

   bool begun = !thread->spans.current;
   if (begun) {
      if (!is_last)
         spans_hold(deferred);
      thread->spans.queue = deferred;
      begun = begin(thread, deferred->call, deferred->kind, deferred->subject, deferred);
   }
   threads_leave(thread);
   return begun;
}

void
irmem_api_condition_made(const void *condition)
{
   if (state_is_recording())
      jobs_note_condition(condition);
}

void
irmem_api_condition_destroyed(const void *condition)
{
   jobs_forget_condition(condition);
}

static void
end_job(struct thread *thread, const struct queue *queue)
{
   if (thread->spans.queue == queue && thread->spans.current)
      end(thread, true);
   if (thread->spans.queue == queue)
      thread->spans.queue = NULL;
}

static void
begin_job(struct thread *thread, struct queue *queue)
{
   const struct job job = jobs_take(queue);

   if (thread->spans.current || (!job.origin && !job.is_batch))
      return;
   thread->spans.queue = queue;
   if (job.origin)
      begin(thread, job.origin->call, job.origin->kind, job.origin->subject, job.origin);
   else
      begin(thread, "draw", SPAN_DRAW, job.program, NULL);
}

void
irmem_api_condition_signalled(const void *condition)
{
   struct queue *filled = jobs_queue_filled_by(condition);
   struct queue *drained = filled ? NULL : jobs_queue_drained_by(condition);
   struct thread *thread = filled || drained ? enter() : NULL;
   if (!thread)
      return;

   if (filled) {
      jobs_add(filled, thread);
   } else {
      end_job(thread, drained);
      begin_job(thread, drained);
   }
   threads_leave(thread);
}

void
irmem_api_mutex_unlocked(const void *mutex)
{
   struct queue *queue = jobs_queue_silently_drained(mutex);
   struct thread *thread = queue ? enter() : NULL;
   if (!thread)
      return;

   end_job(thread, queue);
   begin_job(thread, queue);
   threads_leave(thread);
}

/* A worker waits only when its queue is empty. So if jobs seem to be left and none was ever taken,
 * this is another structure, such as a Vulkan queue. It must not keep spans from being judged. */
void
irmem_api_condition_awaited(const void *condition)
{
   struct queue *queue = jobs_queue_filled_by(condition);
   const bool has_job = queue && threads_self && threads_self->spans.queue == queue;
   struct thread *thread = has_job || (queue && jobs_before_first_take(queue)) ? enter() : NULL;
   if (!thread)
      return;

   end_job(thread, queue);
   const size_t never_taken = thread->spans.current ? 0 : jobs_before_first_take(queue);
   for (size_t i = 0; i < never_taken; i++) {
      begin_job(thread, queue);
      end_job(thread, queue);
   }
   if (never_taken)
      jobs_forget_condition(condition);
   threads_leave(thread);
}
