#ifndef IRMEM_RECORDER_HEAP_PEAK_H
#define IRMEM_RECORDER_HEAP_PEAK_H

#include "recorder/heap/fold.h"

static inline uint64_t
peak_live_bytes(void)
{
   return fold_live_bytes();
}

#endif
