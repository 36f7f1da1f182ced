/* 32-bit programs for which irmem has no libraries. */
#ifndef IRMEM_RUN_UNPROFILED_H
#define IRMEM_RUN_UNPROFILED_H

#include <stddef.h>

/* Starts a line in the list of a run's profiles, and is followed by such a program's name. */
#define UNPROFILED_MARK "32-bit "

#define UNPROFILED_REASON "is a 32-bit program, and this irmem has no libraries for those"
#define UNPROFILED_REMEDY "install gcc-multilib and build irmem again"

/* If the list has such a line, says so, and makes each of the profiles an incomplete one. */
void unprofiled_mark_profiles(const char *list, const char *const *paths, size_t count);

#endif
