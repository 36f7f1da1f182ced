/* Which of its objects the application has no more use for, as far as its calls tell. */
#ifndef IRMEM_RECORDER_RULES_NEGLECT_H
#define IRMEM_RECORDER_RULES_NEGLECT_H

#include "recorder/api/handles.h"

enum neglect_reason {
   NEGLECT_NONE,
   NEGLECT_REMADE,
   NEGLECT_FAILED,
   NEGLECT_NEVER_CURRENT,
   NEGLECT_OUTLIVED,
   NEGLECT_REASONS
};

struct neglect {
   enum neglect_reason reason;
   uint32_t charged_to; /* itself or, for a shader, the forgotten program that it serves; or 0 */
};

/* Item 0 is about the handle with the id `first`. */
struct neglects {
   uint32_t first;
   VECTOR(struct neglect) all;
};

/* For the handles from an id on, which must take in the whole of any group that is ending.
 * `is_last` if the process is. Needs must_attempt() and tables_lock. */
void neglect_find(struct neglects *neglects, uint32_t first, bool is_last);

/* Whether that would find one which the run's findings lack. */
bool neglect_is_any_new(uint32_t first, bool only_in_ending_groups);

static inline struct neglect *
neglect_of(const struct neglects *neglects, uint32_t id)
{
   return &neglects->all.items[id - neglects->first];
}

/* The stack of the application's call that made the object, or 0. Needs tables_lock. */
uint32_t neglect_stack_of(const struct handle *handle);

#endif
