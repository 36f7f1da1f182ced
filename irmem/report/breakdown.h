/* A finding's groups, gathered by name or by where they were allocated. */
#ifndef IRMEM_REPORT_BREAKDOWN_H
#define IRMEM_REPORT_BREAKDOWN_H

#include "model/stack.h"

/* Stacks that agree in this many calls, from the one that is to blame, are one site. */
#define BREAKDOWN_SITE_DEPTH 3

struct part {
   const char *label; /* a variable's name or else its type's; or a site's innermost calls */
   uint64_t count, bytes, resident_bytes;
   const struct finding_group *example; /* the largest */
};

struct breakdown {
   struct part *parts; /* largest first */
   uint32_t count;
};

struct breakdown breakdown_by_name(const void *context, const struct profile *profile,
                                   const struct finding *finding);
struct breakdown breakdown_by_site(const void *context, const struct profile *profile,
                                   const struct finding *finding);

/* By the function that is to blame. Code without names is the part "". */
struct breakdown breakdown_by_function(const void *context, const struct profile *profile,
                                       const struct finding *finding);

/* Reads a group's stack with trace->first at the call that is to blame. For a copy of some IR, and
 * for its slabs, that is whoever asked for the copy. */
void breakdown_read_stack(struct trace *trace, const struct profile *profile,
                          const struct finding *finding, const struct finding_group *group);

#endif
