/* A decoder recognises some structures in a graph, and gives them the types, roles, edges and
 * owners that a compiler could have given with irmem_tag().
 *
 * Nothing goes by version. A structure is known by invariants that hold among its own pointers, and
 * offsets are found by looking for them. A process can have two builds of one compiler, so what is
 * found in this way is kept for each module.
 */
#ifndef IRMEM_RECORDER_DECODE_DECODER_H
#define IRMEM_RECORDER_DECODE_DECODER_H

#include "recorder/census/graph.h"

/* All decoders take one step before any takes the next. */
enum decode_step {
   DECODE_OWNERS,     /* the only step that can pull more blocks into a graph that is not whole */
   DECODE_CONTAINERS, /* splits buffers into objects */
   DECODE_CLASSES,    /* gives the types that an object shows by itself */
   DECODE_IR,         /* gives nodes their roles, and their types their tracers */
   DECODE_REST,       /* gives types to what is left, now that names are known */
   DECODE_STEPS
};

/* Any of these can be NULL. */
struct decoder {
   /* Before a graph is loaded. */
   void (*begin)(const struct graph *graph);
   /* What a block could be, judged by itself, as bits from hints.h. It may also give it a type. */
   unsigned (*hints)(struct object *block);
   void (*steps[DECODE_STEPS])(struct graph *graph);
};

/* A decoder adds to this whenever it changes a layout, and all trees that were decoded before are
 * then read again. If it has only learned more, it adds to `summaries_fields_found`. */
extern uint32_t decoder_revision;

/* What a decoder has learned, for each module. */
typedef VECTOR(void *) learned_by_module;

/* That of the module which allocated the object: `size` bytes that start as zeroes and never move.
 */
void *decoder_learned(learned_by_module *learned, const struct object *object, size_t size);

#endif
