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
#elif defined(__x86_64__) && !defined(__ILP32__)
   __asm__ volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%1; mov %%rbx, %%rsp"
                    : "+D"(data), "+S"(work), "+d"(top)
                    :
                    : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
#elif defined(__i386__)
   __asm__ volatile("mov %%esp, %%esi; lea -12(%2), %%esp; push %0; call *%1; mov %%esi, %%esp"
                    : "+a"(data), "+c"(work), "+d"(top)
                    :
                    : "esi", "cc", "memory");
#else
   (void)top;
   work(data);
#endif
}
