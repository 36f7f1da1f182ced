#include "recorder/stacks/unwind/trace.h"

#include <string.h>

static void
reverse(struct traced_frame *first, struct traced_frame *end)
{
   for (; first + 1 < end; first++, end--) {
      const struct traced_frame frame = *first;
      *first = end[-1];
      end[-1] = frame;
   }
}

void
trace_close_gap(struct trace *trace)
{
   if (trace->count <= CALLS_FRAME_LIMIT)
      return;

   /* Three reversals rotate the ring, with no copy of it on a stack that may be small. */
   struct traced_frame *ring = &trace->frames[TRACE_HALF];
   reverse(ring, ring + trace->count % TRACE_HALF);
   reverse(ring + trace->count % TRACE_HALF, ring + TRACE_HALF);
   reverse(ring, ring + TRACE_HALF);

   memmove(ring + 1, ring, TRACE_HALF * sizeof(*ring));
   *ring = (struct traced_frame){0};
   trace->count = CALLS_FRAME_LIMIT + 1;
}
