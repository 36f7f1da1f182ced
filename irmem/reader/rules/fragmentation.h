/* fragmentation: resident pages that malloc holds free. */
#ifndef IRMEM_READER_RULES_FRAGMENTATION_H
#define IRMEM_READER_RULES_FRAGMENTATION_H

#include "reader/model/profile.h"

/* Its groups are the blocks that have the free memory just below them, and so keep it from the top
 * of the heap. A last one without a stack has the rest. */
struct finding fragmentation_judge(const void *context, const struct profile *profile);

/* Whether a call or a setting of the application's gives most of it back. */
bool fragmentation_is_for_application(const struct profile *profile);

const char *fragmentation_advice(const void *context, const struct profile *profile);

#endif
