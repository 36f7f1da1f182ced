#include "recorder/stacks/unwind/window.h"

#include "shared/base/system.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
   /* A stack pointer that is further from all that is known is on another stack. */
   LARGEST_FRAME = 64 << 20,
   /* A function that makes no calls can keep its registers this far below its stack pointer. */
   RED_ZONE = 128,
};

static uintptr_t
page_of(uintptr_t address)
{
   return address / SMALLEST_PAGE * SMALLEST_PAGE;
}

/* pthread_getattr_np() would allocate, under a lock. The kernel puts its random bytes above the
 * first thread's frames, and glibc puts any other thread's descriptor above that one's. */
struct own_stack
window_find_own_stack(void)
{
   const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
   const uintptr_t first = getauxval(AT_RANDOM), other = (uintptr_t)pthread_self();
   const uintptr_t top = other - here < first - here ? other : first;

   return (struct own_stack){.top = top / sizeof(top) * sizeof(top), .lowest = page_of(top)};
}

static void
look_down_to(struct own_stack *own, uintptr_t sp)
{
   while (sp < own->lowest && system_is_readable(own->lowest - SMALLEST_PAGE))
      own->lowest -= SMALLEST_PAGE;
   if (sp < own->lowest)
      own->unreadable = own->lowest - SMALLEST_PAGE;
}

struct window
window_open(struct own_stack *own, uintptr_t sp)
{
   if (unlikely(own->lowest - sp - 1 < LARGEST_FRAME) && sp > own->unreadable)
      look_down_to(own, sp);
   if (likely(sp >= own->lowest && sp < own->top))
      return (struct window){sp - own->lowest < RED_ZONE ? own->lowest : sp - RED_ZONE, own->top,
                             true};
   return (struct window){page_of(sp), page_of(sp), false};
}

bool
window_extend(struct window *window, uintptr_t address)
{
   if (window->is_own || address - window->end > LARGEST_FRAME)
      return false;
   while (window->end <= address && system_is_readable(window->end))
      window->end += SMALLEST_PAGE;
   return address < window->end;
}
