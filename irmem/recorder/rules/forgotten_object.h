/* forgotten-object: shaders, programs, pipelines and contexts that the application should have
 * deleted. Each is counted for the run once nothing can delete it any more: when its context or
 * device ends, or the process does. */
#ifndef IRMEM_RECORDER_RULES_FORGOTTEN_OBJECT_H
#define IRMEM_RECORDER_RULES_FORGOTTEN_OBJECT_H

#include "recorder/rules/check.h"

/* Claims all that they keep, in a whole graph. The check's own finding gets those that are not yet
 * counted for the run. */
void forgotten_object_claim(struct check *check);

#endif
