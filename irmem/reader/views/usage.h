/* Memory by function, pass, region and owner: what is live in the snapshot, and what the whole run
 * allocated. */
#ifndef IRMEM_READER_VIEWS_USAGE_H
#define IRMEM_READER_VIEWS_USAGE_H

#include "reader/verdict/report.h"

#define NO_PASS "no pass"

struct usage {
   const char *name;
   const char *location;        /* of one of a function's calls, or NULL */
   uint32_t module;             /* of that call */
   bool nameless;               /* a function that has only an offset */
   const struct region *region; /* of a region, else NULL */
   const char *phase;           /* the phase that a pass ran in, or NULL */

   uint64_t bytes, count;      /* live */
   uint64_t abandoned_bytes;   /* a part of those, at a compile's peak */
   uint64_t total_bytes;       /* a function's, with all that it called */
   uint32_t depth;             /* the most calls between a function and an allocation under it */
   const struct row *last_row; /* in total_bytes, which counts a row once however it recurses */

   /* Over the run. Objects carved from linear buffers and gc slabs count as allocations, but their
    * bytes stand apart, since their buffers are in allocated_bytes. */
   uint64_t allocations, allocated_bytes, carved_bytes;
   uint64_t peak_bytes; /* the most that one call of a pass or phase added to the heap */
};

struct usages {
   struct usage *items; /* by live bytes, and then by allocations */
   uint32_t count;
};

/* Every function on a stack. Allocations are charged to the innermost outside the allocator. */
struct usages usage_by_function(const void *context, const struct report *report);

/* The same for the functions that allocate, but with all nameless code of a module as one for each
 * named function that calls it: "iris_dri.so, under link_program". */
struct usages usage_by_named_function(const void *context, const struct report *report);

struct usages usage_by_thread(const void *context, const struct report *report);

/* From function names. Allocations are charged to the innermost pass of that level. What is
 * in none has the name NO_PASS, once for each phase. */
struct usages usage_by_pass(const void *context, const struct report *report,
                            enum pass_level level);

/* In the order of the source's nesting, each followed by the regions inside it, which its figures
 * include. */
struct usages usage_by_region(const void *context, const struct report *report);

/* Live figures only. */
struct usages usage_by_owner(const void *context, const struct report *report);

#endif
