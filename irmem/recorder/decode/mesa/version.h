/* Which Mesa it is, for the reader. No decoding depends on it. */
#ifndef IRMEM_RECORDER_DECODE_MESA_VERSION_H
#define IRMEM_RECORDER_DECODE_MESA_VERSION_H

#include "recorder/census/graph.h"

/* A context keeps its GL_VERSION string in a block of this size. */
enum {
   VERSION_BUFFER_SIZE = 100
};

/* A Vulkan driver keeps no such string on the heap, but gives one when it is asked. No graph may be
 * under way. */
void version_note_driver(const char *text);

void version_find(struct graph *graph);

#endif
