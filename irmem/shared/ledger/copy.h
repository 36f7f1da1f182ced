/* Another process's ledger, for irmem-run and irmem-live. */
#ifndef IRMEM_SHARED_LEDGER_COPY_H
#define IRMEM_SHARED_LEDGER_COPY_H

#include "shared/ledger/ledger.h"

/* False if there is no ledger of this version at that position of the file. */
bool ledger_read_header(int file, uint64_t position, struct ledger_header *header);

/* In irmem-run's file, the position of the first slot from `position` on that is in use, or -1. */
int64_t ledger_next_slot(int file, int64_t position);

/* A copy of all of it, to be freed with talloc, or NULL. If the process is running, each account is
 * of a slightly different moment. */
struct ledger *ledger_copy(void *ctx, int file, uint64_t position);

#endif
