/* The nodes of a NIR shader: what each looks like, and its type and roles. */
#ifndef IRMEM_CENSUS_MESA_NIR_NODES_H
#define IRMEM_CENSUS_MESA_NIR_NODES_H

#include "census/graph.h"

/* Every node starts with its links in a list. These fields have never moved. */
enum {
   NIR_NEXT = 0,
   NIR_PREV = 8,
   NIR_FUNCTION_SHADER = 24,
   NIR_CONTROL_KIND = 16,
   NIR_CONTROL_PARENT = 24,
   NIR_IMPL_FUNCTION = 32,
   NIR_BLOCK_INSTRUCTIONS = 32,
   NIR_LIST_SIZE = 32,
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

/* Whether live nodes have yet shown the sizes and offsets by which removed ones are known. */
bool nir_nodes_are_calibrated(void);

/* Each of these describes a node that the IR contains. */
void nir_nodes_add_function(struct object *function);
void nir_nodes_add_control(struct object *node, enum nir_control_kind kind);
void nir_nodes_add_variable_or_register(struct graph *graph, struct object *node, bool is_lowered);
/* False if the instruction's layout is not understood, so that its uses are not known. */
bool nir_nodes_add_instruction(struct graph *graph, struct object *instruction,
                               const struct object *block);

/* Describes the nodes that a shader still owns although it does not contain them. `context` is its
 * gc_ctx, or NULL. */
void nir_nodes_add_removed(struct graph *graph, struct object *shader, struct object *context);

#endif
