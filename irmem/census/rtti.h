/* The classes of C++ objects, from the type information behind their vtables (Itanium ABI). */
#ifndef IRMEM_CENSUS_RTTI_H
#define IRMEM_CENSUS_RTTI_H

#include "census/graph.h"

struct rtti_class {
   uint16_t type;
   uint16_t base; /* the last class up its line of single inheritance, or itself */
};

/* Before a graph is loaded. */
void rtti_begin(void);

/* Two threads can ask these at once. The first is 0 unless rtti_class_of() has met the vtable. */
uint16_t rtti_known_type(uintptr_t word);
bool rtti_could_be_vtable(uintptr_t word);

/* The class whose vtable this is, or all zeroes. */
struct rtti_class rtti_class_of(uintptr_t vtable);

/* The type of whichever of two vtables has the longer line of inheritance, or 0. */
uint16_t rtti_more_derived(uintptr_t vtable, uintptr_t other);

/* Types every object that starts with a vtable pointer, and that hints_note() has left. */
void rtti_apply(struct graph *graph);

#endif
