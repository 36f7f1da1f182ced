/* For IR_MEM_VERIFY: compares the ledger's learned types with those of a census at the same moment.
 */
#ifndef IRMEM_RECORDER_LOOKS_AGREEMENT_H
#define IRMEM_RECORDER_LOOKS_AGREEMENT_H

#include <stdint.h>

/* `time` is in bytes allocated. Needs state_lock. */
void agreement_measure_if_due(uint64_t live_bytes, uint64_t time);

/* Prints the outcome, if there is one. */
void agreement_report(void);

#endif
