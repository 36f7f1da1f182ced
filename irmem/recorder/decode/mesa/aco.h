/* ACO, the back end of RADV and radeonsi. */
#ifndef IRMEM_RECORDER_DECODE_MESA_ACO_H
#define IRMEM_RECORDER_DECODE_MESA_ACO_H

#include "recorder/decode/decoder.h"

extern const struct decoder aco_decoder;

#endif
