/* The decoder for Mesa. */
#ifndef IRMEM_RECORDER_DECODE_MESA_MESA_H
#define IRMEM_RECORDER_DECODE_MESA_MESA_H

#include "recorder/decode/decoder.h"

extern const struct decoder mesa_decoder;

/* The names of the types of variables. */
extern const char mesa_glsl_variable[], mesa_nir_variable[];

#endif
