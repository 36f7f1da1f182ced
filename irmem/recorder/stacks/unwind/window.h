/* The part of a stack that the unwinder may read, wherever the unwind tables send it: from the
 * stack pointer up, as far as memory is readable without a break.
 *
 * The top of the thread's own stack is known. On any other, such as a coroutine's, the kernel is
 * asked about each page, every time, since that stack can have been unmapped in between.
 */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_WINDOW_H
#define IRMEM_RECORDER_STACKS_UNWIND_WINDOW_H

#include "shared/base/assert.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct own_stack {
   uintptr_t top;
   uintptr_t lowest;     /* all from here to the top is known to be readable */
   uintptr_t unreadable; /* a page that was found below it, or 0 */
};

struct window {
   uintptr_t start, end;
   bool is_own; /* so that it stays readable for as long as the thread lives */
};

/* Of the calling thread. */
struct own_stack window_find_own_stack(void);

/* `sp` need not be readable. */
struct window window_open(struct own_stack *own, uintptr_t sp);

bool window_extend(struct window *window, uintptr_t address);

/* False, with `word` as it was, if the address is outside. */
static inline bool
window_read(struct window *window, uintptr_t address, uintptr_t *word)
{
   if (unlikely(address % sizeof(uintptr_t) ||
                (address - window->start >= window->end - window->start &&
                 !window_extend(window, address))))
      return false;
   *word = *(const uintptr_t *)address;
   return true;
}

#endif
