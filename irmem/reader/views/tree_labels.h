/* Turns a row into its path through a tree: a list of labels, each with an id. Equal ids mean one
 * node, also across the two profiles of a diff. */
#ifndef IRMEM_READER_VIEWS_TREE_LABELS_H
#define IRMEM_READER_VIEWS_TREE_LABELS_H

#include "reader/model/stack.h"
#include "reader/views/tree.h"

struct tree_labels {
   struct tree_node *labels; /* by id, with only the descriptive fields set */
   uint32_t label_count;

   uint32_t path[PROFILE_MAX_DEPTH]; /* of the last row, cut at this depth */
   uint32_t path_length;

   const struct tree_shape *shape;
   bool across_builds;
   struct index *by_text;    /* the label's identity to its id */
   struct index *by_address; /* the model's entry to its id, to spare the formatting */
   struct call_trace *trace;
};

struct tree_labels *tree_labels_create(const void *context, const struct tree_shape *shape,
                                       bool across_builds);

/* How many steps a tree shows of a stack, from trace->first outwards. */
uint32_t tree_labels_steps_shown(const struct call_trace *trace);

void tree_labels_read(struct tree_labels *labels, const struct profile *profile,
                      const struct row *row);

#endif
