/* Arrays that are known by the fields that own them: the storage of std::vector, of the unordered
 * containers, of LLVM's DenseMap and bump allocator, of util_dynarray and of Rust's Vec, and the
 * Vulkan loader's lists. */
#ifndef IRMEM_RECORDER_DECODE_ARRAYS_H
#define IRMEM_RECORDER_DECODE_ARRAYS_H

#include "recorder/decode/decoder.h"

extern const struct decoder arrays_decoder;

#endif
