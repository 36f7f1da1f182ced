/* Gives every object an owner, and decides which owners the rules can judge. */
#ifndef IRMEM_RECORDER_CENSUS_OWNERS_H
#define IRMEM_RECORDER_CENSUS_OWNERS_H

#include "recorder/census/graph.h"

/* What is known of the compiler at the moment of a snapshot. */
struct idleness {
   bool this_thread;   /* is not in the middle of a call into it */
   bool other_threads; /* likewise, all of them */
};

/* Makes a block the root of an owner. Until owners_spread(), only roots have an `owner`. The
 * pointer is valid until the next call. */
struct owner *owners_add(struct graph *graph, struct object *root, const char *kind,
                         enum owner_state state);

/* The nearest owner at or above an object, or 0. Works before owners_spread(). */
uint32_t owners_above(const struct graph *graph, const struct object *object);

/* Adds owners for the trees that the program described itself, and for all the rest. */
void owners_spread(struct graph *graph);

/* Then leaves no owner OWNER_UNSURE, and follows the edges of those at rest. */
void owners_settle(struct graph *graph, struct idleness idle);

#endif
