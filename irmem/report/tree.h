/* A report's bytes as a tree, nested by any of the keys of --by. */
#ifndef IRMEM_REPORT_TREE_H
#define IRMEM_REPORT_TREE_H

#include "report/report.h"

struct tree_node {
   const char *label;    /* a type, a function with its full signature, "libfoo.so+0x1234"... */
   const char *location; /* of a frame: "file:line[:column]" or "in libfoo.so"; else NULL */
   enum report_key key;
   bool inferred;
   bool inlined;   /* into its caller */
   bool remainder; /* stands for several nodes under the threshold */

   const struct place *place; /* a frame's, if it has a symbol */
   uint64_t address;          /* a frame's offset */

   uint64_t bytes, count;           /* with its children's; they can add up to less */
   uint64_t base_bytes, base_count; /* the same in the report's base */

   struct tree_node **children; /* largest first, or with a base the largest change first */
   uint32_t child_count;
};

struct tree_shape {
   const enum report_key *keys;
   unsigned key_count;
   double threshold;   /* in percent of the root; with a base, it applies to the change */
   bool callers_first; /* as in a flame graph; otherwise a frame's children are its callers */
};

/* Allocator frames are folded away. With a base, frames are matched by function name alone, so that
 * a rebuild does not matter. The tree is a talloc context. */
struct tree_node *tree_build(const void *context, const struct report *report,
                             const struct tree_shape *shape);

#endif
