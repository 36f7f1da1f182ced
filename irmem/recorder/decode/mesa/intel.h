/* Intel's back end, and the register allocator that it shares with others. */
#ifndef IRMEM_RECORDER_DECODE_MESA_INTEL_H
#define IRMEM_RECORDER_DECODE_MESA_INTEL_H

#include "recorder/decode/decoder.h"

extern const struct decoder intel_decoder;

#endif
