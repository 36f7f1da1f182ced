/* Without irmem-run, a new run replaces FILE and leaves the FILE.PID of the old run's children. */
#ifndef IRMEM_REPORT_STALE_H
#define IRMEM_REPORT_STALE_H

#include "arguments.h"

/* Takes those out of a list that has FILE too, and says so. */
void leave_out_stale_profiles(struct list *files);

#endif
