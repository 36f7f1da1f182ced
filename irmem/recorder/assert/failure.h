/* The text of a failed assertion. Each thread has one, which its next assertion replaces. */
#ifndef IRMEM_RECORDER_ASSERT_FAILURE_H
#define IRMEM_RECORDER_ASSERT_FAILURE_H

#include "recorder/write/profile.h"

struct failure {
   char text[16 << 10];
   size_t length;
   struct profile_writer profile; /* its path is empty until one is saved */
};

/* An empty one for the calling thread, or NULL when there is no memory. */
struct failure *failure_begin(void);

void failure_print(struct failure *failure, const char *format, ...)
   __attribute__((format(printf, 2, 3)));

/* Writes a profile with this one snapshot. All threads must be stopped. */
void failure_save(struct failure *failure, const struct profile_snapshot *snapshot);

/* Adds the top sites of the saved profile. Only irmem-report can name them, so this runs it, and no
 * lock may be held. */
void failure_add_sites(struct failure *failure);

#endif
