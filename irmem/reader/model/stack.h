/* Reading a stack as a list of steps: one for each function, inlined or not. */
#ifndef IRMEM_READER_MODEL_STACK_H
#define IRMEM_READER_MODEL_STACK_H

#include "reader/model/profile.h"

struct step {
   const struct frame *frame;
   const struct place *place; /* NULL if the frame has no symbol */
};

/* A buffer to be reused from one stack to the next. */
struct call_trace {
   struct step *steps; /* innermost first */
   uint32_t count;
   uint32_t first; /* the first step outside the allocator, or the last if all are inside */
   uint32_t capacity;
};

struct call_trace *trace_create(const void *context);

/* Costs one step for each frame. The steps last until the profile gains a frame or a place. */
void trace_read(struct call_trace *trace, const struct profile *profile, uint32_t stack);

/* The innermost pass of that level, or NULL. */
const char *trace_pass(const struct call_trace *trace, enum pass_level level);

/* The stack without inner frames that belong to no pass. Far fewer of those differ. */
uint32_t stack_up_to_pass(const struct profile *profile, uint32_t stack);

/* The phase of what that thread allocated with this stack, or NULL. */
const char *trace_phase(const struct call_trace *trace, const struct profile *profile,
                        uint32_t thread);

/* The first step from `from` outwards that has a name, or NULL. Those that start a thread or the
 * program say nothing, and do not count. */
const struct step *trace_named(const struct call_trace *trace, uint32_t from);

/* "" if the step has no name. */
const char *step_function(const struct step *step);

#endif
