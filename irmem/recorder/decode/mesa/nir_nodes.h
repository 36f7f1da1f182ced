/* The nodes of a NIR shader: what each looks like, and its type and roles. */
#ifndef IRMEM_RECORDER_DECODE_MESA_NIR_NODES_H
#define IRMEM_RECORDER_DECODE_MESA_NIR_NODES_H

#include "recorder/decode/mesa/layout.h"

/* Every node starts with its links in a list. These fields have never moved. */
enum {
   NIR_NEXT = 0,
   NIR_PREV = WORD,
   NIR_FUNCTION_SHADER = 3 * WORD,
   NIR_CONTROL_KIND = 2 * WORD,
   NIR_CONTROL_PARENT = 3 * WORD,
   NIR_IMPL_FUNCTION = 4 * WORD,
   NIR_BLOCK_INSTRUCTIONS = 4 * WORD,
   NIR_LIST_SIZE = 4 * WORD,
};

enum nir_control_kind {
   NIR_BLOCK,
   NIR_IF,
   NIR_LOOP,
   NIR_IMPL,
   NIR_CONTROL_KINDS
};

/* Whether an exec_list starts at the offset. */
bool nir_is_list(const struct graph *graph, const struct object *holder, size_t offset);

/* Call this once for each graph, before the functions below. */
void nir_nodes_begin(struct graph *graph);

/* Each of these describes a node that the IR contains. */
void nir_nodes_add_function(struct object *function);
void nir_nodes_add_control(struct object *node, enum nir_control_kind kind);
void nir_nodes_add_variable_or_register(struct graph *graph, struct mesa_layout *layout,
                                        struct object *node, bool is_lowered);
/* False if the instruction's layout is not understood, so that its uses are not known. */
bool nir_nodes_add_instruction(struct graph *graph, struct mesa_layout *layout,
                               struct object *instruction, const struct object *block);

/* Describes the nodes that a shader still owns although it does not contain them. `context` is its
 * gc_ctx, or NULL. */
void nir_nodes_add_removed(struct graph *graph, struct mesa_layout *layout, struct object *shader,
                           struct object *context);

/* For a sample, which has slabs without their shader: types a slot by its own contents. */
void nir_nodes_add_lone_slot(const struct graph *graph, struct object *slot);

#endif
