/* C++ objects without a vtable that show what they are by their own pointers: the nodes of std::map
 * and std::set, and LLVM's instructions and constants. */
#ifndef IRMEM_RECORDER_DECODE_CXX_OBJECTS_H
#define IRMEM_RECORDER_DECODE_CXX_OBJECTS_H

#include "recorder/decode/decoder.h"

extern const struct decoder cxx_objects_decoder;

#endif
