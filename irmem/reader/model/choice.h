/* Which snapshot a report shows. */
#ifndef IRMEM_READER_MODEL_CHOICE_H
#define IRMEM_READER_MODEL_CHOICE_H

#include "reader/model/profile.h"

/* The largest census, or the ledger's peak if there is none. A profile that has neither gives an
 * empty snapshot. Of a sum, it is the one that adds up those that were chosen. */
const struct snapshot *choose_largest(const struct profile *profile);

/* The same, unless that has under half of the ledger's peak, which then says more. */
const struct snapshot *choose_default(const struct profile *profile);

/* The largest snapshot after `since`, if any is: what has grown since then is at its most there. */
const struct snapshot *choose_after(const struct profile *profile, const struct snapshot *since);

/* The snapshot of that name, or an empty one for a profile that has none. If there is no such
 * snapshot, gives NULL and a message that lists those that there are. */
const struct snapshot *choose_named(const void *context, const struct profile *profile,
                                    const char *name, char **error);

/* The census that has the findings for a snapshot: itself, or the largest, or an empty one. */
const struct snapshot *choose_census(const struct profile *profile,
                                     const struct snapshot *snapshot);

#endif
