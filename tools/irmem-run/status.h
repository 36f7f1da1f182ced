/* irmem-run's own exit statuses, which are those of env and timeout. Any other is the command's. */
#ifndef IRMEM_RUN_STATUS_H
#define IRMEM_RUN_STATUS_H

enum {
   STATUS_FAILED = 125,
   STATUS_CANNOT_RUN = 126,
   STATUS_NOT_FOUND = 127,
};

#endif
