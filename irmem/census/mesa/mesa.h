/* Recognises Mesa's structures in a graph, and gives them the types, roles and edges that another
 * compiler would give with irmem_tag().
 *
 * Nothing here goes by version. A structure is known by invariants that hold among its own
 * pointers, and offsets are found by looking for them. The steps run in this order.
 */
#ifndef IRMEM_CENSUS_MESA_MESA_H
#define IRMEM_CENSUS_MESA_MESA_H

#include "census/graph.h"

/* What the block could be, as bits from hints.h. It is judged by itself, with no graph. */
unsigned mesa_hints(const struct object *block);

/* Among blocks alone: shaders and symbol tables, and what each frees by hand. This is the
 * only step that pulls more into a graph that is not whole. A whole one gets the parts of its
 * symbol tables in mesa_describe_ir(), when a helper has other work. */
void mesa_find_owners(struct graph *graph);

/* Splits the linear buffers of Mesa's own ralloc into objects. */
void mesa_decode_buffers(struct graph *graph);

/* Types from RTTI, GLSL IR, NIR with its gc slabs, and the programs that they belong to. */
void mesa_describe_ir(struct graph *graph);

/* Types for what is neither IR nor a name. */
void mesa_describe_rest(struct graph *graph);

/* The bounds of a gl_shader's block. */
enum {
   MESA_SMALLEST_SHADER = 128,
   MESA_LARGEST_SHADER = 4096
};

/* Safe on any address, unless the caller says that it is a live block that no thread can free. A
 * compile always leaves a child behind, if only an empty log. */
bool mesa_block_is_shader(uintptr_t block, bool is_held, bool *has_children);

/* The block with a shader's source, if it is the GL's own copy, and otherwise 0. The GL frees that
 * before it deletes the shader or gives it another source. */
uintptr_t mesa_own_source(const struct object *shader);

#endif
