/* What `leak` and `growth` share for memory that the program has mapped: a search for the pointers
 * that clear a range of suspicion. For use in a whole census that has holders. */
#ifndef IRMEM_RECORDER_RULES_MAPPED_SUSPECTS_H
#define IRMEM_RECORDER_RULES_MAPPED_SUSPECTS_H

#include "recorder/heap/mapped.h"
#include "recorder/rules/check.h"

struct mapped_suspect {
   struct range range;
   uint32_t site;
   bool is_cleared;
   const struct object *block; /* one that points to it and does not clear it, or NULL */
};

struct mapped_search {
   /* The caller fills in these. */
   bool (*suspects)(const struct mapped_range *mapped, const void *data);
   bool (*clears)(const struct object *block, uint32_t site, const void *data);
   const void *data;
   bool roots_clear; /* so does any pointer from outside the heap */

   VECTOR(struct mapped_suspect) all; /* by rising address; for the caller to free */
};

/* A pointer into a range or to its end counts. If some memory cannot be read, all are cleared. */
void mapped_suspects_find(struct mapped_search *search, const struct graph *graph);

/* Adds one to the finding of the rule that is running. */
void mapped_suspects_claim(struct check *check, const struct mapped_suspect *suspect);

#endif
