/* 32-bit programs for which irmem has no libraries. */
#ifndef IRMEM_RUN_UNPROFILED_H
#define IRMEM_RUN_UNPROFILED_H

#include <stddef.h>

/* Such a program puts its name at the start of irmem-run's file in memory. */
enum {
   UNPROFILED_NAME_LIMIT = 256
};

#define UNPROFILED_REASON "is a 32-bit program, and this irmem has no libraries for those"
#define UNPROFILED_REMEDY "install gcc-multilib and build irmem again"

/* If one has run, says so, and makes each of the profiles an incomplete one. */
void unprofiled_mark_profiles(int run_file, const char *const *paths, size_t count);

#endif
