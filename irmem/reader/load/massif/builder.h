/* Turns Massif's snapshots and trees into a profile, for the readers of both their notations.
 *
 * A tree arrives in pre-order, as nodes that are opened and closed. What a node's children leave of
 * its bytes becomes a row, so the rows of a snapshot always add up to its heap.
 */
#ifndef IRMEM_READER_LOAD_MASSIF_BUILDER_H
#define IRMEM_READER_LOAD_MASSIF_BUILDER_H

#include "reader/load/input.h"
#include "reader/model/profile.h"

#define MASSIF_MAX_LINE_BYTES ((size_t)16 << 20)
#define MASSIF_MAX_BYTES ((uint64_t)1 << 30)

struct massif_open_node {
   uint32_t stack;
   uint64_t unclaimed_bytes; /* not yet claimed by a child */
   uint64_t mark;            /* for the reader, to tell when the node ends */
   bool after_gap;           /* frames between it and its parent were left out */
};

struct massif_builder {
   struct input *input;
   struct profile *profile;
   struct massif_open_node path[PROFILE_MAX_DEPTH + 1]; /* from the root */
   uint32_t depth;                                      /* 0 outside a tree */

   bool gap_pending; /* the reader sets it: the next node is after_gap */
   bool rootless;    /* the tree's heap is the sum of its first level */

   struct index *label_index;
   bool has_frames; /* other than the hidden one */
   bool noted_excess, noted_negative;
};

/* Also lowers the input's limits to the ones above. */
struct massif_builder *massif_builder_create(const void *context, struct input *input);

/* Takes Massif's options, from which the scope follows. */
void massif_builder_describe(struct massif_builder *builder, const char *description);

/* Scans a count of bytes. One that is negative, or has wrapped round, reads as 0 with a note. */
bool massif_builder_scan_bytes(struct massif_builder *builder, const char **cursor,
                               uint64_t *bytes);

/* Opens a child of the innermost open node or, at depth 0, the root of the last snapshot. Fails the
 * input past the depth limit. */
bool massif_builder_open(struct massif_builder *builder, uint64_t bytes, const char *label,
                         uint64_t mark);

/* Adds a snapshot for a tree that came without one, and whose root has that many bytes. */
void massif_builder_add_bare_snapshot(struct massif_builder *builder, uint64_t bytes);

/* Adds a snapshot and opens a root for nodes that came with neither. The profile is then partial.
 */
void massif_builder_supply_root(struct massif_builder *builder, uint64_t mark);

/* Closes nodes until `depth` are open. */
void massif_builder_close_to(struct massif_builder *builder, uint32_t depth);

/* Marks the profile as partial, at the current line. The first reason stays. */
void massif_builder_mark_partial(struct massif_builder *builder, const char *reason);

/* Frees the builder. Returns the profile, or NULL if the input has failed or had no snapshot. */
struct profile *massif_builder_finish(struct massif_builder *builder);

#endif
