/* What the program and libralloc have said about objects: their types, and what is carved from
 * linear buffers and gc slabs. */
#ifndef IRMEM_RECORDER_DECODE_TAGS_H
#define IRMEM_RECORDER_DECODE_TAGS_H

#include "recorder/decode/decoder.h"

extern const struct decoder tags_decoder;

#endif
