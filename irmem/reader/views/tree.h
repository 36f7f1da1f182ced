/* A report's bytes as a tree, nested by any of the keys of --by. */
#ifndef IRMEM_READER_VIEWS_TREE_H
#define IRMEM_READER_VIEWS_TREE_H

#include "reader/verdict/report.h"

struct tree_node {
   const char *label;    /* a type, a function with its full signature, "libfoo.so+0x1234"... */
   const char *location; /* of a frame: "file:line[:column]" or "in libfoo.so"; else NULL */
   enum report_key key;  /* KEY_COUNT for the root */
   bool inferred;
   bool inlined; /* into its caller */
   bool
      needs_address; /* a sibling has the same label and location, as in one expansion of a macro */
   bool remainder;   /* stands for `folded` nodes under the threshold */
   uint32_t folded;

   const struct place *place; /* a frame's, if it has a symbol */
   uint64_t address;          /* a frame's offset */

   uint64_t bytes, count;    /* with its children's; they can add up to less */
   uint64_t abandoned_bytes; /* a part of those, at a compile's peak */
   uint64_t base_bytes;      /* in the report's base */

   struct tree_node **children; /* largest first, or with a base the largest change first */
   uint32_t child_count;
};

struct tree_shape {
   const enum report_key *keys;
   unsigned key_count;
   double threshold;   /* in percent of the root; with a base, of the sum of all changes */
   bool callers_first; /* as in a flame graph; otherwise a frame's children are its callers */
   bool by_name;       /* calls from different lines of one function are one node */
   bool
      keep_first_level; /* first-level nodes other than frames stay, each with its largest child */
};

/* Allocator frames are folded away. Where another key follows `site`, and callers do not come
 * first, a site is only the allocating call. With a base, frames are matched by name, so that a
 * rebuild does not matter. The tree is a talloc context. */
struct tree_node *tree_build(const void *context, const struct report *report,
                             const struct tree_shape *shape);

/* The tree that --by and --threshold ask for, or without --by the one for the given keys. */
struct tree_shape tree_shape_for(const struct report *report, const enum report_key *keys,
                                 unsigned key_count);

#endif
