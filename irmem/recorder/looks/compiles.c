#include "recorder/looks/compiles.h"

#include "recorder/looks/policy.h"
#include "recorder/looks/span_census.h"
#include "recorder/rules/retained_ir.h"
#include "recorder/rules/units.h"
#include "recorder/state/state.h"
#include "shared/base/system.h"

enum {
   WAIT_STEP = 100000, /* nanoseconds */
   MOST_STEPS = 100000,
   MOST_IDLE_STEPS = 10000,
};

static struct source
source_of(struct handle *shader, enum stage stage)
{
   struct source source = {.hash = shader->source_hash, .stage = stage, .shader = shader};

   source.unit = units_add(&source);
   return source;
}

/* A shader that was never compiled by itself is SPIR-V, or is compiled in this very call. */
static void
add_part(struct sources *sources, struct part part)
{
   const struct sources *compiled = part.handle->sources;

   if (!compiled && part.handle->kind == HANDLE_SHADER)
      sources->items[sources->count++] = source_of(part.handle, part.stage);
   for (size_t i = 0; compiled && i < compiled->count; i++) {
      sources->items[sources->count] = compiled->items[i];
      sources->items[sources->count++].is_from_library = part.handle->kind != HANDLE_SHADER;
   }
}

static void
prepare(void *data)
{
   struct handle *subject = data;
   size_t room = 1;

   vector_foreach(&subject->parts, part)
      room += part->handle->sources ? part->handle->sources->count : 1;
   struct sources *sources = must(memory_alloc(sizeof(*sources) + room * sizeof(struct source)));

   if (subject->kind == HANDLE_SHADER) {
      sources->items[sources->count++] = source_of(subject, subject->stage);
      subject->consumer = NULL;
   } else if (subject->source_hash) {
      sources->items[sources->count++] =
         (struct source){.hash = subject->source_hash, .stage = STAGE_UNKNOWN};
   } else {
      vector_foreach(&subject->parts, part)
         add_part(sources, *part);
   }

   for (size_t i = 0; subject->kind != HANDLE_SHADER && i < sources->count; i++)
      units_begin_link(sources->items[i].unit, subject);
   subject->sources = sources;
   subject->draws = 0;
}

bool
compiles_prepare(struct handle *subject)
{
   return must_attempt(prepare, subject);
}

bool
compiles_note_result(const struct span *span, bool succeeded)
{
   if (span->kind != SPAN_COMPILE && span->kind != SPAN_LINK)
      return true;

   span->subject->has_failed = !succeeded;
   return !succeeded || span->subject->kind != HANDLE_PROGRAM ||
          retained_ir_after_link(threads_self, span->subject);
}

bool
compiles_finish(struct span *span)
{
   if (span->kind == SPAN_CREATE)
      return span_census_keep_all(span);
   if (!span_census_take(span))
      return false;
   policy_after_compile();
   return true;
}

static bool
any_job_is_running(void)
{
   threads_foreach(thread) {
      if (thread->spans.queue && thread != threads_self && threads_is_alive(thread))
         return true;
   }
   return false;
}

void
compiles_await(struct handle *handle)
{
   PER_RUN static atomic_size_t jobs_given_up;
   const size_t queued = spans_counts.jobs_queued;

   if ((threads_self && threads_self->spans.current) || (handle && handle->is_stuck))
      return;
   for (int steps = 0, idle = 0; steps < MOST_STEPS && idle < MOST_IDLE_STEPS; steps++) {
      if (!state_is_recording() ||
          (handle ? !handle->open_spans : spans_counts.jobs_done + jobs_given_up >= queued))
         return;
      idle = any_job_is_running() ? 0 : idle + 1;
      system_sleep(WAIT_STEP);
   }
   if (handle)
      handle->is_stuck = true;
   else
      jobs_given_up = queued - spans_counts.jobs_done;
}
