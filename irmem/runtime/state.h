/* Whether irmem is at work in this process. */
#ifndef IRMEM_RUNTIME_STATE_H
#define IRMEM_RUNTIME_STATE_H

#include "base/memory.h"

enum state {
   STATE_OFF,
   STATE_RECORDING,
   STATE_STOPPED, /* it failed, or the program is exiting: new blocks go by unrecorded */
};

extern _Atomic enum state state_now;

/* Why it stepped aside, or NULL. */
extern const char *_Atomic state_failure;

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
