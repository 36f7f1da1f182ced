/* Many blocks show nothing by themselves, and are known by the fields that point to them. Those
 * fields are in other objects, or on the program's stack, where a pass keeps most of its
 * containers. This file finds such pointers. What they mean is for the decoders to say. */
#ifndef IRMEM_RECORDER_DECODE_REFERRERS_H
#define IRMEM_RECORDER_DECODE_REFERRERS_H

#include "recorder/census/graph.h"

enum {
   REFERRERS_NEIGHBOURS = 4 /* how many words can be read on either side of a field */
};

/* Gets a copy of a field that points to the beginning of the live block at `start`, or just past an
 * allocator's header there. Returns whether it has made something of it. It must not scan. */
typedef bool referrers_visit(struct graph *graph, const uintptr_t *field, uintptr_t start);

/* A large object is scanned for as long as each page of it has a field that `visit` accepts. A
 * sample lacks most of what fields point to, so there any field will do, up to a limit. Returns
 * whether there was such a field. */
bool referrers_scan(struct graph *graph, struct object referrer, referrers_visit *visit);
void referrers_scan_stack(struct graph *graph, referrers_visit *visit);

/* Adds to a sample the blocks that the stack and the sample's own blocks lead to, nearest first and
 * up to its limit. A few from each site group are enough to show what holds what. */
void referrers_pull(struct graph *graph);

/* Reads the record of the block that such a field points to, whether or not a graph has it. */
bool referrers_read_block(uintptr_t pointer, struct object *block);

/* The block at `start`, if the graph has it, the field points to it, and it has no type yet. */
struct object *referrers_untyped(const struct graph *graph, const uintptr_t *field,
                                 uintptr_t start);

#endif
