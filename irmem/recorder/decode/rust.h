/* The blocks of Rust code, such as NVK's compiler. Rust leaves no type information in a stripped
 * library, so a block is named after its container: a HashMap, a Vec, or a Box in a Vec.
 *
 * A hash table shows what it is by itself, and so that its module has Rust in it. Only there is a
 * pointer with a length and a capacity taken for a Vec.
 */
#ifndef IRMEM_RECORDER_DECODE_RUST_H
#define IRMEM_RECORDER_DECODE_RUST_H

#include "recorder/decode/decoder.h"

extern const struct decoder rust_decoder;

/* The type of a Vec if the field, as holders.h gives it, is that of a Vec that owns the block.
 * Else 0. */
uint16_t rust_find_vec(const struct graph *graph, const uintptr_t *field,
                       const struct object *block);

/* Gives types to what the elements of those Vecs own. Call it when all have been found. */
void rust_describe_elements(struct graph *graph);

#endif
