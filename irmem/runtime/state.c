#include "runtime/state.h"

#include "runtime/message.h"

#include <stddef.h>

_Atomic enum state state_now;
const char *_Atomic state_failure;
PER_RUN atomic_bool state_saw_ir;
struct lock state_lock;

__attribute__((noinline)) void
state_fail(const char *why)
{
   const char *none = NULL;

   state_now = STATE_STOPPED;
   if (atomic_compare_exchange_strong(&state_failure, &none, why))
      message("irmem: %s; profiling stops here, and the program goes on", why);
}

void
state_fail_for_memory(void)
{
   state_fail("irmem ran out of memory for its own tables");
}
