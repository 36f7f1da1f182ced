/* The classes of C++ objects, from the type information behind their vtables (Itanium ABI). */
#ifndef IRMEM_RECORDER_DECODE_RTTI_H
#define IRMEM_RECORDER_DECODE_RTTI_H

#include "recorder/decode/decoder.h"

struct rtti_class {
   uint16_t type;
   uint16_t base; /* the last class up its line of single inheritance, or itself */
};

extern const struct decoder rtti_decoder;

/* The class whose vtable this is, or all zeroes. */
struct rtti_class rtti_class_of(uintptr_t vtable);

/* The type of whichever of two vtables has the longer line of inheritance, or 0. */
uint16_t rtti_more_derived(uintptr_t vtable, uintptr_t other);

#endif
