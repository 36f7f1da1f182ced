/* Follows the edges that types report: finds names, what each IR contains and uses, and who holds
 * what. */
#ifndef IRMEM_RECORDER_CENSUS_EDGES_H
#define IRMEM_RECORDER_CENSUS_EDGES_H

#include "recorder/census/graph.h"

struct irmem_walk {
   struct graph *graph;
   const struct object *from;
   unsigned wanted; /* a bit for each enum irmem_edge */
   void (*visit)(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address);
   void *data;
};

/* Lets a tracer skip work. Edges that are not wanted can be reported all the same. */
static inline bool
edges_wanted(const irmem_walk *walk, enum irmem_edge edge)
{
   return walk->wanted >> edge & 1;
}

/* irmem_ref(), for a tracer that has already found the target. */
static inline void
edges_report(irmem_walk *walk, enum irmem_edge edge, struct object *to)
{
   if (edges_wanted(walk, edge))
      walk->visit(walk, edge, to, object_address(to));
}

/* For a tracer that finds its structure broken, as it is while another thread is freeing it. The
 * object's owner is then not judged. */
void edges_report_broken(irmem_walk *walk);

void edges_set_tracer(struct graph *graph, uint16_t type, graph_tracer *tracer);

/* Calls walk->visit for each wanted edge of the object. `to` is NULL outside the graph. */
void edges_trace(irmem_walk *walk, const struct object *object);

/* The object's name, or "". */
void edges_read_name(struct graph *graph, const struct object *object, char *name, size_t room);

/* Counts an object as the name of another, unless it is something else already. */
void edges_mark_name(const struct graph *graph, struct object *name, const struct object *named);

/* Does that for all types that irmem recognises itself. */
void edges_find_names(struct graph *graph);

/* Sets OBJECT_CONTAINED and OBJECT_USED, holders, and the names of what the program described.
 * Needs owners that are settled. */
void edges_follow(struct graph *graph);

#endif
