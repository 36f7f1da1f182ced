/* All that the recorder does differently on each processor, besides reading unwind tables. */
#ifndef IRMEM_RECORDER_STATE_PROCESSOR_H
#define IRMEM_RECORDER_STATE_PROCESSOR_H

#include <stdint.h>

/* The registers of the function that called into irmem. */
struct caller {
   uintptr_t ip, sp, fp;
};

/* For use in the entry point itself. Passing its address on also rules out a tail call. */
#define CALLER                                                                                     \
   ((struct caller){(uintptr_t)__builtin_return_address(0),                                        \
                    (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *),                    \
                    *(uintptr_t *)__builtin_frame_address(0)})

/* Calls `work` with its stack pointer at `top`, which is aligned to 16 bytes. Where that is not
 * written for the processor, and under a sanitizer, it stays on the caller's stack. */
void processor_call_on_stack(void (*work)(void *data), void *data, void *top);

#endif
