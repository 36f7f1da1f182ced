/* Checks of irmem against slower ways to the same answer. Only the tests' build of the library has
 * them, from tests/checked/, so each call stands under `if (IRMEM_CHECKED)`. */
#ifndef IRMEM_RECORDER_LOOKS_SELF_CHECKS_H
#define IRMEM_RECORDER_LOOKS_SELF_CHECKS_H

#include "recorder/heap/threads.h"

/* With IR_MEM_VERIFY, these compare the thread's stack with libgcc's, and the ledger's learned
 * types with a census. The second needs state_lock, and its `time` is in bytes allocated. */
void self_check_stack(struct thread *thread, const struct caller *caller);
void self_check_learned_types(uint64_t live_bytes, uint64_t time);

/* Prints their outcome. */
void self_check_report(void);

#endif
