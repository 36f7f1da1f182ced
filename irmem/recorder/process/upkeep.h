/* What is done now and then as the program allocates and frees: a look at the clock and at
 * the rest of the process, and a copy of the ledger in the profile. */
#ifndef IRMEM_RECORDER_PROCESS_UPKEEP_H
#define IRMEM_RECORDER_PROCESS_UPKEEP_H

#include "recorder/heap/threads.h"

enum {
   UPKEEP_LARGE_RELEASE = 2 << 20
};

void upkeep_run(struct thread *thread);

/* After each allocation and free, with no lock held. */
static inline void
upkeep_run_if_due(struct thread *thread)
{
   if (unlikely(thread->work_until_upkeep < 0))
      upkeep_run(thread);
}

/* Before a free or an unmapping of at least UPKEEP_LARGE_RELEASE bytes, with no lock held. */
void upkeep_before_release(size_t size);

/* As the program calls exit. Needs state_lock. */
void upkeep_before_exit(void);

/* As the process ends. `has_stack` unless the stack may be a small one. Needs state_lock. */
void upkeep_finish(bool has_stack);

#endif
