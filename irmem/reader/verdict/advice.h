/* What to do about a finding, in words that fit the Mesa, the IR and the API at hand. */
#ifndef IRMEM_READER_VERDICT_ADVICE_H
#define IRMEM_READER_VERDICT_ADVICE_H

#include "reader/verdict/verdict.h"

/* Where nothing more is known, it is the rule's own advice. */
const char *advice_for(const void *context, const struct report *report,
                       const struct verdict *verdict);

#endif
