/* What irmem-run says of a run's profiles at the end. */
#ifndef IRMEM_RUN_FAREWELL_H
#define IRMEM_RUN_FAREWELL_H

#include <stddef.h>

/* Says how to read the first few. If some of the processes compiled shaders, the others, such as
 * launchers and the helpers of Wine, are left out. `folder` is the working one, with its slash. */
void farewell_name_profiles(const char *const *paths, size_t count, const char *folder);

#endif
