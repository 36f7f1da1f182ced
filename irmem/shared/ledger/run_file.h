/* The layout of the one sparse file in memory that irmem-run shares with all processes of its run.
 *
 * Each process has a slot, with its ledger in the first half and its spool in the second. The spool
 * is the text of its profile, which irmem-run copies to disk. So a process needs neither a
 * descriptor nor the right to write anywhere, and what it has recorded outlives it.
 *
 * A process locks the first byte of its slot, and the lock lasts for as long as the slot is mapped.
 * Slot 0 is nobody's: irmem-run locks it while it takes new processes.
 */
#ifndef IRMEM_SHARED_LEDGER_RUN_FILE_H
#define IRMEM_SHARED_LEDGER_RUN_FILE_H

#include <limits.h>
#include <stdint.h>

#define LEDGER_SLOT_SIZE (INT64_C(1) << 32)
#define LEDGER_SLOTS 4000
#define LEDGER_FILE_NAME "irmem-run-"

/* In slot 0: the name of a process that could neither get a slot nor write its own profile. */
#define RUN_FILE_LOST_NAME 1024
#define RUN_FILE_LOST_NAME_SIZE 256

/* From the start of a slot. */
#define RUN_FILE_SPOOL (LEDGER_SLOT_SIZE / 2)
#define RUN_FILE_SPOOL_TEXT (RUN_FILE_SPOOL + (64 << 10))

/* The name of the file, and of the abstract socket on which irmem-run hands it out. */
#define RUN_FILE_NAME_FORMAT LEDGER_FILE_NAME "%llx"

/* IR_MEM_LEDGERS has a path to the file and then these, in hexadecimal. */
enum run_file_word {
   RUN_FILE_ID,           /* for its name */
   RUN_FILE_PASSWORD,     /* to be sent to the socket, which any user can reach */
   RUN_FILE_PATTERN_HASH, /* of irmem-run's IR_MEM_OUT */
   RUN_FILE_WORDS
};

struct spool_header {
   _Alignas(8) uint64_t size; /* of the whole records in the text; the process sets only this */
   uint64_t copied;
   char path[PATH_MAX]; /* of the profile, once irmem-run has chosen it */
};

#endif
