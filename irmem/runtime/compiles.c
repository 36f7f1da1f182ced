#include "runtime/compiles.h"

#include "base/system.h"
#include "runtime/state.h"

enum {
   WAIT_STEP = 200000, /* nanoseconds */
   MOST_STEPS = 50000,
   MOST_IDLE_STEPS = 1000,
};

static void
add_sources(struct sources *sources, struct part part)
{
   const struct handle *shader = part.handle;
   const struct sources *compiled = shader->sources;

   for (size_t i = 0; compiled && i < compiled->count; i++)
      sources->items[sources->count++] = compiled->items[i];
   if (!compiled && shader->kind == HANDLE_SHADER)
      sources->items[sources->count++] = (struct source){shader->source_hash, 0, part.stage};
}

bool
compiles_prepare(struct handle *subject)
{
   size_t room = 1;

   vector_foreach(&subject->parts, part)
      room += part->handle->sources ? part->handle->sources->count : 1;
   struct sources *sources = memory_alloc(sizeof(*sources) + room * sizeof(struct source));
   if (!sources)
      return false;

   if (subject->kind == HANDLE_SHADER)
      sources->items[sources->count++] = (struct source){subject->source_hash, 0, subject->stage};
   vector_foreach(&subject->parts, part)
      add_sources(sources, *part);
   subject->sources = sources;
   subject->draws = 0;
   return true;
}

bool
compiles_finish(struct span *span)
{
   (void)span;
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
compiles_await(const struct handle *handle)
{
   if (threads_self && threads_self->spans.current)
      return;
   for (int steps = 0, idle = 0; steps < MOST_STEPS && idle < MOST_IDLE_STEPS; steps++) {
      if (!state_is_recording() || !(handle ? handle->open_spans : any_job_is_running()))
         return;
      idle = any_job_is_running() ? 0 : idle + 1;
      system_sleep(WAIT_STEP);
   }
}

void
compiles_note_label(const struct handle *handle)
{
   (void)handle;
}

void
compiles_before_delete(const struct handle *handle)
{
   (void)handle;
}

bool
compiles_after_frame(void)
{
   return true;
}
