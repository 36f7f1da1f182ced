/* Whether irmem is at work in this process. */
#ifndef IRMEM_RECORDER_STATE_STATE_H
#define IRMEM_RECORDER_STATE_STATE_H

#include "recorder/state/processor.h"
#include "shared/base/memory.h"
#include "shared/base/system.h"

enum state {
   STATE_OFF,
   STATE_RECORDING,
   STATE_STOPPED, /* it failed, or the program is exiting: new blocks go by unrecorded */
};

/* It has a page to itself, which the kernel clears in a child. One that no fork handler has run in,
 * as after a raw clone, thus stays out of its parent's ledger. */
extern struct state_page {
   _Alignas(PROCESSOR_LARGEST_PAGE) _Atomic enum state now;
} state_page;
#define state_now state_page.now

/* Asks for that clearing. False if the kernel cannot do it. */
bool state_clear_in_children(void);

/* Why it stepped aside, or NULL. */
extern const char *_Atomic state_failure;

/* True unless the preloaded library is reporting all of the heap. */
extern bool state_only_ralloc;

/* NULL, or a sentence on how calls to the allocator have gone past irmem. A block can then be
 * listed although it has been freed. */
extern const char *_Atomic state_hidden_calls;

/* Whether a snapshot has seen ralloc blocks. */
extern atomic_bool state_saw_ir;

/* Held for a snapshot and whatever else touches the profile. It comes before all other locks, so
 * an allocation, which can be made under any of the program's, only ever tries it. */
extern struct lock state_lock;

static inline bool
state_is_recording(void)
{
   return atomic_load_explicit(&state_now, memory_order_relaxed) == STATE_RECORDING;
}

/* Steps aside for good, and says so once. `why` is not copied. */
void state_fail(const char *why);
void state_fail_for_memory(void);

#endif
