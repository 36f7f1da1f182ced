/* This process's slot in irmem-run's file, which run_file.h describes. */
#ifndef IRMEM_SHARED_LEDGER_SLOT_H
#define IRMEM_SHARED_LEDGER_SLOT_H

#include "shared/base/output.h"
#include "shared/base/system.h"
#include "shared/ledger/ledger.h"

enum {
   SLOT_HEADER_SIZE = 64 << 10 /* whole pages of any size */
};

/* `description` is the value of IR_MEM_LEDGERS, and is copied. */
void slot_describe_file(const char *description);

/* Returns room for a ledger's header, or NULL if irmem-run cannot be reached. */
struct ledger_header *slot_claim(void);

/* Maps more of the ledger's half, and says where in the file that is. NULL on failure. */
void *slot_extend(size_t size, uint64_t *position);

/* Writes the file's path and the slot's position, as irmem-live needs them. */
void slot_print_place(char *text, size_t room);

/* Sends an output to the spool. False if there is no slot, if its spool has been given out, or if
 * `pattern` is not irmem-run's own: irmem-run writes only where its user has told it to. */
bool slot_spool_output(struct output *output, const char *pattern);

/* Tells irmem-run that this process has no profile. It needs no descriptor, provided that the
 * process, or one that it was forked from, has reached irmem-run before. */
void slot_report_lost_profile(void);

/* In a forked child, gives up the parent's, but for what slot_extend() has returned. */
void slot_forget(void);

#endif
