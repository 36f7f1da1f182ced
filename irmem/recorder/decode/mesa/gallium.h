/* What a GL context and its Gallium driver keep. In a program with few shaders, that is
 * a large part of the heap. */
#ifndef IRMEM_RECORDER_DECODE_MESA_GALLIUM_H
#define IRMEM_RECORDER_DECODE_MESA_GALLIUM_H

#include "recorder/decode/decoder.h"

extern const struct decoder gallium_decoder;

#endif
