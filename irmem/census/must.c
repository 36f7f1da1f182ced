#include "census/must.h"

#include "census/helper.h"

#include <setjmp.h>

/* The innermost attempt of the thread that takes the census, and of its helper. */
static jmp_buf *escapes[2];

bool
must_attempt(void (*work)(void *data), void *data)
{
   jmp_buf escape, **const innermost = &escapes[helper_is_self()], *const outer = *innermost;

   if (setjmp(escape)) {
      *innermost = outer;
      return false;
   }
   *innermost = &escape;
   work(data);
   *innermost = outer;
   return true;
}

void
must_abandon(void)
{
   longjmp(*escapes[helper_is_self()], 1);
}
