/* Copies the text of a profile from a slot of irmem-run's file to disk, for irmem-run and
 * irmem-live. shared/ledger/run_file.h has the layout. */
#ifndef IRMEM_READER_LOAD_IRMEM_SPOOL_H
#define IRMEM_READER_LOAD_IRMEM_SPOOL_H

#include "shared/base/output.h"
#include "shared/ledger/ledger.h"
#include "shared/ledger/run_file.h"

/* It is all zero if the ledger at `slot` has no spool, and its process writes the profile itself.
 */
struct spool_header spool_read_header(int file, uint64_t slot);

void spool_set_path(int file, uint64_t slot, const char *path);

/* Appends the records that have not been copied yet to an open profile, and frees their memory.
 * After an error in `output` they are dropped. */
void spool_copy(int file, uint64_t slot, struct output *output);

/* Opens and locks a ledger's profile to add records, and drops a torn last line. False if the file
 * is not that ledger's profile, or no longer; `error` then has an errno or 0. */
bool spool_open_profile(int file, uint64_t slot, const struct ledger_header *header,
                        struct output *output);

#endif
