/* The buffers of Mesa's linear allocator, in its old and new forms. */
#ifndef IRMEM_RECORDER_DECODE_MESA_LINEAR_BUFFERS_H
#define IRMEM_RECORDER_DECODE_MESA_LINEAR_BUFFERS_H

#include "recorder/census/graph.h"

bool linear_buffers_could_be_one(const struct object *block);

/* For a sample: a context is known by its latest buffer. */
void linear_buffers_pull_latest(struct graph *graph);

/* Makes each buffer a container of its objects. */
void linear_buffers_decode(struct graph *graph);

#endif
