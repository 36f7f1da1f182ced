/* Lets two threads add containers to one graph at once.
 *
 * An annex is a copy of the graph that shares its objects, and adds to a part of the spare room
 * that is its own. It cannot look into the containers of the other. The two threads must keep to
 * different ralloc trees, add no owners, and keep no id of what they have added.
 */
#ifndef IRMEM_CENSUS_ANNEX_H
#define IRMEM_CENSUS_ANNEX_H

#include "census/graph.h"
#include "census/helper.h"

struct room {
   size_t objects, containers;
};

struct annex {
   _Alignas(HELPER_ALIGNMENT) struct graph graph;
   struct room start, end;
};

/* Until they are closed, the graph itself can get no more objects, containers or owners, and cannot
 * look into their containers. */
void annex_open(struct graph *graph, struct annex annexes[2], struct room each);

static inline bool
annex_has_room(const struct annex *annex, struct room room)
{
   return annex->graph.objects.count + room.objects <= annex->end.objects &&
          annex->graph.containers.count + room.containers <= annex->end.containers;
}

/* Makes what they have added part of the graph. */
void annex_close(struct graph *graph, struct annex annexes[2]);

#endif
