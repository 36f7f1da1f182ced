/* Programs of a run that have left no profile: 32-bit ones for which irmem has no libraries, those
 * that could open no file, and those of isolated.h. */
#ifndef IRMEM_RUN_UNPROFILED_H
#define IRMEM_RUN_UNPROFILED_H

/* A 32-bit one puts its name at the start of irmem-run's file in memory. */
enum {
   UNPROFILED_NAME_LIMIT = 256
};

#define UNPROFILED_REASON "is a 32-bit program, and this irmem has no libraries for those"
#define UNPROFILED_REMEDY "install gcc-multilib and build irmem again"

struct profile_list;

/* If one has run, says so, and makes each of the profiles an incomplete one. */
void unprofiled_mark_profiles(int run_file, struct profile_list list);

#endif
