/* Turns live blocks into a graph that the rules can judge. All threads must be stopped, and the
 * caller must be inside must_attempt(). Free the graph with graph_free(). */
#ifndef IRMEM_CENSUS_CENSUS_H
#define IRMEM_CENSUS_CENSUS_H

#include "census/owners.h"

/* The whole heap. */
void census_take(struct graph *graph);

/* Only the shader whose block starts here, and what it keeps. */
void census_take_shader(struct graph *graph, uintptr_t block);

/* Those two leave the graph with all its objects and trees, and the types and names of its IR. This
 * finds the other types. A helper can do it beside the next two steps, which intern no type and
 * need none of these. */
void census_type_rest(struct graph *graph);

/* Gives each object an owner. */
void census_find_owners(struct graph *graph);

/* Decides which owners are at rest, and follows their edges. It is a step of its own because only
 * a census shows which modules are the compiler. */
void census_settle(struct graph *graph, struct rest rest);

/* The block whose freeing announces the end of a compiled shader, or 0 if there is none. */
uintptr_t census_first_to_go(uintptr_t shader_block);

/* A quick look at one block, for which threads need not be stopped. */
enum glimpse {
   GLIMPSE_NO_SHADER,
   GLIMPSE_NEW_SHADER,
   GLIMPSE_COMPILED_SHADER
};
enum glimpse census_glimpse(uintptr_t block);

/* Whether a block of this size could be a shader. */
bool census_worth_a_glimpse(size_t size);

#endif
