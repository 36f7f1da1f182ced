/* The rest of the process beside the heap. */
#ifndef IRMEM_RECORDER_WRITE_PROCESS_H
#define IRMEM_RECORDER_WRITE_PROCESS_H

/* Measures it, into the ledger. For use inside must_attempt(), with all threads stopped. */
void process_sample(void);

#endif
