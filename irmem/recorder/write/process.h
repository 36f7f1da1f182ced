/* Samples of the whole process, which divide the kernel's figures for it among their users. */
#ifndef IRMEM_RECORDER_WRITE_PROCESS_H
#define IRMEM_RECORDER_WRITE_PROCESS_H

#include "shared/ledger/ledger.h"

/* Set once the program has called exit. What it frees from then on is no sign of fragmentation. */
extern bool process_is_exiting;

/* The kernel's totals, or zeros. It also puts the kernel's peaks into the ledger. Needs
 * state_lock, and takes a few microseconds. */
struct memory_amount process_size(void);

/* Adds a sample to the ledger, unless /proc cannot be read. For use inside must_attempt(), with all
 * threads stopped. It takes about 20 ms for each resident gigabyte. */
void process_sample(void);

/* The same, but a large process keeps its last sample if that is still nearly right. */
void process_sample_if_changed(void);

#endif
