/* Whether the application still needs each of its objects, as far as its calls tell. */
#ifndef IRMEM_RECORDER_HOLDERS_NEEDS_H
#define IRMEM_RECORDER_HOLDERS_NEEDS_H

#include "recorder/api/handles.h"
#include "recorder/api/objects.h"

enum need {
   NEED_UNKNOWN,
   NEED_USED,
   NEED_NEVER_USED,
   NEED_DELETED, /* and kept by GL, as it is still bound */

   /* These can be forgotten. */
   NEED_NO_LONGER_USED,
   NEED_COPY,
   NEED_FAILED,
   NEED_NEVER_CURRENT,
   NEED_OUTLIVED,
   NEED_KINDS
};

struct object_need {
   enum need need;
   bool is_forgotten;
   bool may_be_replacing; /* it is the only copy, so one of the two may be about to go */
   bool is_warmed_up;     /* used in one frame, during a load that is over */
   uint32_t made_by;      /* the stack of the application's call, or 0 */
};

/* Item 0 is about the handle with the id `first`. */
struct needs {
   uint32_t first;
   VECTOR(struct object_need) all;
};

/* For the handles from an id on, which must take in the whole of any group that is ending.
 * `is_last` if the process is. Needs must_attempt() and tables_lock. */
void needs_find(struct needs *needs, uint32_t first, bool is_last);

static inline struct object_need *
needs_of(const struct needs *needs, uint32_t id)
{
   return &needs->all.items[id - needs->first];
}

/* KIND_NONE for an object that holds nothing itself. */
enum object_kind needs_kind_of(const struct handle *handle);

#endif
