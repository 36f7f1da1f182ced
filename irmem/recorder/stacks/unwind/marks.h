/* Turns traced frames into a thread's calls, with the marks by which they are confirmed later. */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_MARKS_H
#define IRMEM_RECORDER_STACKS_UNWIND_MARKS_H

#include "recorder/stacks/unwind/trace.h"

/* Where the return address into the frame at a depth is. */
static inline uintptr_t
marks_link(const struct calls *calls, unsigned depth)
{
   return (uintptr_t)calls->marks[calls->all[depth].mark].word;
}

/* What the frame pointer has to be in that frame, or 0 if it does not matter. */
static inline uintptr_t
marks_fp(const struct calls *calls, unsigned depth)
{
   const struct position at = calls->all[depth];
   return at.fp_height ? (uintptr_t)(calls->marks[at.mark].word + at.fp_height) : 0;
}

/* A cut with nothing to confirm. */
struct traced_frame marks_cut(void);

/* The stack is now the outer `kept` calls and then the trace, which simple rules have led through.
 * `net` is as for calls_replace(). */
void marks_replace_calls(struct calls *calls, unsigned kept, const struct trace *trace,
                         int64_t net);

/* The stack is now the trace, and cannot be confirmed. */
void marks_replace_unconfirmed(struct calls *calls, const struct trace *trace, int64_t net);

#endif
