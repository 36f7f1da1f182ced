#include "reader/model/stack.h"

#include <string.h>

#include "reader/model/memory.h"

struct call_trace *
trace_create(const void *context)
{
   return NEW(context, struct call_trace);
}

static void
add_frame(struct call_trace *trace, const struct frame *frame)
{
   uint32_t count = frame->place_count ? frame->place_count : 1;
   if (trace->count + count > trace->capacity) {
      trace->capacity = 2 * (trace->count + count);
      trace->steps =
         memory_check(talloc_realloc(trace, trace->steps, struct step, trace->capacity));
   }
   for (uint32_t i = 0; i < count; i++)
      trace->steps[trace->count++] = (struct step){frame, frame->places ? &frame->places[i] : NULL};
}

/* Where there is debug information, ralloc may be inlined into a function that is no part of it,
 * so a frame that the recorder marks as ralloc's is so only in its innermost place. */
static bool
is_allocator(const struct step *step)
{
   return (step->place && step->place->allocator) ||
          (step->frame->allocator && step->place == step->frame->places);
}

void
trace_read(struct call_trace *trace, const struct profile *profile, uint32_t stack)
{
   uint32_t frames[PROFILE_MAX_DEPTH];
   uint32_t depth = profile->stacks[stack].depth;
   for (uint32_t inner = 0, outer = depth; inner < outer; stack = profile->stacks[stack].base) {
      const struct stack *link = &profile->stacks[stack];
      frames[link->frame_is_caller ? --outer : inner++] = link->frame;
   }

   trace->count = trace->first = 0;
   for (uint32_t i = 0; i < depth; i++)
      add_frame(trace, &profile->frames[frames[i]]);
   while (trace->first + 1 < trace->count && is_allocator(&trace->steps[trace->first]))
      trace->first++;
}

const char *
trace_pass(const struct call_trace *trace, enum pass_level level)
{
   for (uint32_t i = 0; i < trace->count; i++) {
      if (trace->steps[i].place && trace->steps[i].place->passes[level])
         return trace->steps[i].place->passes[level];
   }
   return NULL;
}

static bool
has_any_pass(const struct frame *frame)
{
   for (uint32_t i = 0; i < frame->place_count; i++) {
      for (enum pass_level level = 0; level < LEVEL_COUNT; level++) {
         if (frame->places[i].passes[level])
            return true;
      }
   }
   return false;
}

uint32_t
stack_up_to_pass(const struct profile *profile, uint32_t stack)
{
   while (stack && !profile->stacks[stack].frame_is_caller &&
          !has_any_pass(&profile->frames[profile->stacks[stack].frame]))
      stack = profile->stacks[stack].base;
   return stack;
}

const char *
trace_phase(const struct call_trace *trace, const struct profile *profile, uint32_t thread)
{
   const char *phase = trace_pass(trace, LEVEL_PHASE);
   return phase || !profile->job_phases ? phase : profile->job_phases[thread];
}

static bool
only_starts(const char *function)
{
   static const char *const names[] = {"start_thread", "clone",    "clone3",
                                       "__clone",      "__clone3", "_start"};
   for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
      if (!strcmp(function, names[i]))
         return true;
   }
   return !strncmp(function, "__libc_start", strlen("__libc_start"));
}

const struct step *
trace_named(const struct call_trace *trace, uint32_t from)
{
   for (uint32_t i = from; i < trace->count; i++) {
      const char *function = step_function(&trace->steps[i]);
      if (*function)
         return only_starts(function) ? NULL : &trace->steps[i];
   }
   return NULL;
}

const char *
step_function(const struct step *step)
{
   return step->place ? step->place->function : "";
}
