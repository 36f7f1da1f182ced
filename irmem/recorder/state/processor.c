#include "recorder/state/processor.h"

#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE __attribute__((noinline))
#endif

/* Callers cannot see into this, so they save all that any call may change. Asking for the frame's
 * address makes the unwind tables find it by the frame pointer, which does not move. */
OPAQUE void
processor_call_on_stack(void (*work)(void *data), void *data, void *top)
{
   __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
   (void)top;
   work(data);
#else
   processor_switch_and_call(work, data, top);
#endif
}
