/* Checks of irmem against slower ways to the same answer, which IR_MEM_VERIFY asks for. Only the
 * tests' build has that of the summaries, from tests/checked/, so it is called under
 * `if (IRMEM_CHECKED)`. */
#ifndef IRMEM_RECORDER_LOOKS_SELF_CHECKS_H
#define IRMEM_RECORDER_LOOKS_SELF_CHECKS_H

#include "recorder/census/pointers.h"
#include "recorder/heap/threads.h"

/* These compare the thread's stack with libgcc's, and the ledger's learned
 * types with a census. The second needs state_lock, and its `time` is in bytes allocated. */
void self_check_stack(struct thread *thread, const struct caller *caller);
void self_check_learned_types(uint64_t live_bytes, uint64_t time);

/* Likewise, compares a census that uses the summaries with one that reads every block. All threads
 * must be stopped. `leak_roots` is as for holders_find(). */
void self_check_summaries(const struct pointer_scan *leak_roots);

/* The first prints the outcome of them all. */
void self_check_report(void);
void self_check_report_summaries(void);

#endif
