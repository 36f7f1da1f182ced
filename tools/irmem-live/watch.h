/* A running process's heap by type and by function, from one look to the next. */
#ifndef IRMEM_LIVE_WATCH_H
#define IRMEM_LIVE_WATCH_H

#include "target.h"

#include <jansson.h>

/* A talloc context. */
struct watch {
   pid_t pid;
   int64_t run;
   const char *command;
   unsigned looks;
   double seconds; /* from the first look to the last */
   uint64_t heap_bytes, peak_bytes, allocations;

   /* From each name to a record with `name`, `bytes`, `count`, `change` since the look before and
    * `growth` since the first. */
   json_t *types, *functions;

   struct watch_state *state;
};

struct watch *watch_create(void *ctx, const struct target *target);

/* Takes another look. Gives NULL, or why that could not be done. */
const char *watch_look(struct watch *watch, struct target *target);

#endif
