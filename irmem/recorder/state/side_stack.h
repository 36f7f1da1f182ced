/* A stack of irmem's own, for all work that needs more than a little. The program's can be as small
 * as a coroutine's 4 kB. */
#ifndef IRMEM_RECORDER_STATE_SIDE_STACK_H
#define IRMEM_RECORDER_STATE_SIDE_STACK_H

#include <stdint.h>

/* Runs `work` there, or just calls it if the thread is there already. No signal handler runs
 * meanwhile, the thread is not cancelled, and errno is kept. Needs state_lock, which makes the
 * stack the caller's. */
void side_stack_run(void (*work)(void *data), void *data);

/* For `work`: an address just below the program's own frames. */
uintptr_t side_stack_program_frames(void);

#endif
