/* Which library a site's blocks come from. A shape that many structures could have means something
 * only in the library that is known to use it. */
#ifndef IRMEM_RECORDER_DECODE_ORIGIN_H
#define IRMEM_RECORDER_DECODE_ORIGIN_H

#include <stdint.h>

enum {
   ORIGIN_NEW = 1 << 0, /* through operator new */
   ORIGIN_LLVM = 1 << 1,
   ORIGIN_VULKAN_LOADER = 1 << 2,
};

unsigned origin_of(uint32_t site);

/* The module that called malloc or operator new, or 0. */
uint32_t origin_module(uint32_t site);

#endif
