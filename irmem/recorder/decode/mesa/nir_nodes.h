/* The nodes of a NIR shader: what each looks like, and its type and roles. */
#ifndef IRMEM_RECORDER_DECODE_MESA_NIR_NODES_H
#define IRMEM_RECORDER_DECODE_MESA_NIR_NODES_H

#include "recorder/decode/mesa/layout.h"

/* An exec_node, with which each node starts. A list whose links do not match is not judged. */
enum {
   NIR_NEXT = 0,
   NIR_PREV = WORD,
   NIR_LINKS = 2 * WORD,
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

/* Where the object has its first list, or FIELD_NOWHERE. */
size_t nir_find_list(const struct graph *graph, const struct object *holder);

static inline bool
nir_has_list(const struct graph *graph, const struct object *holder)
{
   return nir_find_list(graph, holder) != FIELD_NOWHERE;
}

bool nir_is_block(const struct object *object);

/* A type from one of libralloc's macros is exact, and stays. */
static inline void
nir_set_type(struct object *node, uint16_t type, unsigned roles)
{
   object_set_type(node, node->type ? node->type : type, roles);
}

/* Call this once for each graph, before the functions below. */
void nir_nodes_begin(struct graph *graph);

/* Each of these describes a node that the IR contains. */
void nir_nodes_add_function(struct object *function);
void nir_nodes_add_control(struct object *node, enum nir_control_kind kind);
void nir_nodes_add_variable(struct graph *graph, struct mesa_layout *layout, struct object *node,
                            bool is_local, bool is_lowered);

/* Describes the nodes that a shader still owns although it does not contain them. `context` is its
 * gc_ctx, or NULL. */
void nir_nodes_add_removed(struct graph *graph, struct mesa_layout *layout, struct object *shader,
                           struct object *context);

/* For a sample, which has blocks without their shader: types them by themselves. */
void nir_nodes_add_lone(struct graph *graph);

#endif
