/* The frames that one unwinding has found, innermost first.
 *
 * A stack of more than CALLS_FRAME_LIMIT frames keeps its inner and its outer half of that. The
 * outer ones pass through a ring until it is known which they are.
 */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_TRACE_H
#define IRMEM_RECORDER_STACKS_UNWIND_TRACE_H

#include "recorder/stacks/calls.h"
#include "recorder/stacks/unwind/rule.h"

enum {
   TRACE_HALF = CALLS_FRAME_LIMIT / 2
};

struct traced_frame {
   uintptr_t ip;
   uintptr_t link; /* where the frame inside it has `ip` */
   uintptr_t fp;   /* only of a frame that is found by it */
   struct unwind_rule rule;
   uint32_t frame; /* 0 stands for frames that were cut */
};

struct trace {
   size_t count; /* of all that were added */
   struct traced_frame frames[CALLS_MOST_FRAMES];
};

static inline struct traced_frame *
trace_add(struct trace *trace)
{
   const size_t index = trace->count++;
   return &trace
              ->frames[likely(index < CALLS_FRAME_LIMIT) ? index : TRACE_HALF + index % TRACE_HALF];
}

/* Puts the frames of a stack that is too deep in order, with a cut between the halves. */
void trace_close_gap(struct trace *trace);

#endif
