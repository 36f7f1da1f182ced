/* Whose code a stack is in: the compiler's, a third library's, or the application's. */
#ifndef IRMEM_READER_MODEL_BLAME_H
#define IRMEM_READER_MODEL_BLAME_H

#include "reader/model/stack.h"

enum party {
   PARTY_APPLICATION,
   PARTY_COMPILER,
   PARTY_LIBRARY,
   PARTY_LOADER,  /* passes the application's calls on to a driver, as libGL does */
   PARTY_RUNTIME, /* allocates only for its callers, as libc does */
};

/* A talloc context. */
struct blame {
   const struct profile *profile;
   enum party *parties; /* by module */
   bool is_mesa, is_vulkan;
};

struct blame *blame_create(const void *context, const struct profile *profile);

/* The innermost step outside the allocator and the runtime, or else the innermost outside the
 * allocator. NULL for an empty stack. */
const struct step *blame_step(const struct blame *blame, const struct call_trace *trace);

/* Who is to free what the stack allocated: the application, the compiler or a library. For a
 * library,
 * `*module` is set. */
enum party blame_stack(const struct blame *blame, const struct call_trace *trace, uint32_t *module);

/* The application's own call that led to the allocation, or NULL, as on a driver's thread. */
const struct step *blame_application_call(const struct blame *blame,
                                          const struct call_trace *trace);

/* The same, or the nearest caller of it that has a name. */
const struct step *blame_application_frame(const struct blame *blame,
                                           const struct call_trace *trace);

#endif
