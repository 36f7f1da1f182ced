/* The instructions of the back ends that allocate with ralloc: Intel's, ir3, AGX, Bifrost and
 * whichever follows their pattern. Such an instruction is on a doubly linked list, and points to
 * its operands, which come right behind it or are an array from operator new.
 *
 * Where the links and that pointer are is learned for each module, from a list on which most nodes
 * agree. An instruction that has been removed from its list is then known too.
 */
#ifndef IRMEM_RECORDER_DECODE_MESA_INSTRUCTIONS_H
#define IRMEM_RECORDER_DECODE_MESA_INSTRUCTIONS_H

#include "recorder/decode/decoder.h"

/* It pulls the arrays of operands into a sample. */
extern const struct decoder instructions_decoder;

/* Whether it has the type of an instruction that is an object by itself, and no C++ object. */
bool instructions_is_single(const struct object *object);

/* Gives a type to an object of ralloc's that is an instruction, a buffer of them, or the nodes of a
 * scheduler that orders them. Returns whether it is one of those. */
bool instructions_describe(struct graph *graph, struct object *object);

#endif
