/* forgotten-object: shaders, programs, pipelines and contexts that the application keeps with no
 * need. Each is counted for the run when its context or device ends, or the process does. */
#ifndef IRMEM_RECORDER_RULES_FORGOTTEN_OBJECT_H
#define IRMEM_RECORDER_RULES_FORGOTTEN_OBJECT_H

#include "recorder/rules/check.h"

/* Claims all that they keep, in a whole graph. The check's own finding gets those that are not yet
 * counted for the run. */
void forgotten_object_claim(struct check *check);

/* Whether a census would find one that the run's findings lack, among the handles from an id on.
 * Needs must_attempt() and tables_lock. */
bool forgotten_object_is_any_new(uint32_t first, bool only_in_ending_groups);

#endif
