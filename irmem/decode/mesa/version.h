/* Which Mesa it is, for the reader. No decoding depends on it. */
#ifndef IRMEM_DECODE_MESA_VERSION_H
#define IRMEM_DECODE_MESA_VERSION_H

#include "census/graph.h"

/* A context keeps its GL_VERSION string in a block of this size. */
enum {
   VERSION_BUFFER_SIZE = 100
};

void version_find(struct graph *graph);

#endif
