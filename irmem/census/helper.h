/* A second thread for the parts of a large census that can run side by side. It lives only for one
 * call, while the program is stopped and all signals are blocked.
 *
 * libc does not know of it, so that the program stays single-threaded for malloc and stdio. It
 * shares the caller's thread-local storage, and so may call none of the program's code, and of libc
 * only what keeps nothing there but errno.
 */
#ifndef IRMEM_CENSUS_HELPER_H
#define IRMEM_CENSUS_HELPER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
   HELPER_FEWEST_BLOCKS = 1 << 15, /* a smaller census is over in a few milliseconds */
   HELPER_STACK_SIZE = 256 << 10,
   HELPER_ALIGNMENT = 128, /* keeps what the two threads write in separate cache lines */
};

struct job {
   void (*run)(void *data);
   void *data;
};

/* Runs both jobs of a census of that many blocks, `own` on the calling thread. Where there is no
 * second core or thread to be had, it runs `other` too, so neither may wait for the other. For use
 * inside must_attempt(). */
void helper_run(size_t blocks, struct job own, struct job other);

/* Likewise calls `run` once for each part from 0 up to `parts`. The calling thread starts at the
 * first and the helper at the last, so that neither is left with the slower half. */
void helper_share(size_t blocks, size_t parts, void (*run)(void *data, size_t part), void *data);

extern char *helper_stack;

static inline bool
helper_is_self(void)
{
   return helper_stack &&
          (uintptr_t)__builtin_frame_address(0) - (uintptr_t)helper_stack < HELPER_STACK_SIZE;
}

#endif
