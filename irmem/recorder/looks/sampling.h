/* Chooses the few blocks from which the ledger's types are learned, at any moment of a compile.
 *
 * The first block of each site group waits in a queue until the program has had time to fill it in.
 * So does a block now and then, by bytes allocated, while its site group has no type: if that one
 * is freed first, it is looked at as it goes. And as the heap changes, survey.h chooses blocks from
 * all of it.
 */
#ifndef IRMEM_RECORDER_LOOKS_SAMPLING_H
#define IRMEM_RECORDER_LOOKS_SAMPLING_H

#include "recorder/heap/threads.h"

void sampling_poll(struct thread *thread, uintptr_t start, size_t size);
void sampling_look_before_free(struct thread *thread);

/* These are called with no lock held. After each recorded allocation: */
static inline void
sampling_note_allocation(struct thread *thread, uintptr_t start, size_t size)
{
   if (unlikely(thread->allocated_bytes >= thread->sample_at_bytes))
      sampling_poll(thread, start, size);
}

/* Before a block is taken out of the books. */
static inline void
sampling_note_free(struct thread *thread, uintptr_t start)
{
   if (unlikely(start == thread->sampled_block))
      sampling_look_before_free(thread);
}

#endif
