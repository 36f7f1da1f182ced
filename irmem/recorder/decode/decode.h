/* Turns live blocks into a graph of typed objects with owners, by running all decoders. Free the
 * graph with graph_free(). */
#ifndef IRMEM_RECORDER_DECODE_DECODE_H
#define IRMEM_RECORDER_DECODE_DECODE_H

#include "recorder/census/graph.h"

enum ir_kind {
   IR_GLSL = 1,
   IR_NIR,
   IR_KINDS
};

struct ir_traits {
   const char *key;           /* in a profile */
   const char *title;         /* in the line at exit */
   const char *variable_type; /* which that line sums */
   const char *stray_kind;    /* of the owner of such IR that belongs to no unit */
   bool has_instances;
};

extern const struct ir_traits decode_irs[IR_KINDS];

/* The kind of owner whose variables are left out of that line. */
extern const char decode_shared_library[];

/* The whole heap. The second leaves out what recorder/census/summaries.h stands for. */
void decode_heap(struct graph *graph);
void decode_heap_with_summaries(struct graph *graph);

/* Only the block that starts here, and what it keeps. */
void decode_tree(struct graph *graph, uintptr_t block);

/* The blocks that start here, at any moment of a compile, with their ancestors and the few other
 * blocks that show their types. NIR's control flow and variables, names, and the entries of a hash
 * table have a type only as part of their tree. So up to `tree_blocks` of the trees are loaded too,
 * without their slabs. Arrays have a type only with their owners, so up to `held_blocks` that the
 * program's stack leads to are loaded too. Returns whether all the trees fitted. */
bool decode_sample(struct graph *graph, const uintptr_t *starts, size_t count, uint32_t tree_blocks,
                   uint32_t held_blocks);

/* Only what a span has left alive. */
void decode_span(struct graph *graph, const struct span *span);

/* Gives a block its hints. Call this again if it turns out to be ralloc's. */
void decode_note_block(struct graph *graph, struct object *block);

#endif
