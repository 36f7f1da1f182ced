#include "census/must.h"

#include "census/helper.h"

#include <setjmp.h>

/* The innermost attempt of the thread that takes the census, and of its helper. */
static jmp_buf *escapes[2];

bool
must_attempt(void (*work)(void *data), void *data)
{
   jmp_buf escape, *volatile const outer = escapes[helper_is_self()];
   volatile bool finished = false;

   escapes[helper_is_self()] = &escape;
   if (!setjmp(escape)) {
      work(data);
      finished = true;
   }
   escapes[helper_is_self()] = outer;
   return finished;
}

void
must_abandon(void)
{
   longjmp(*escapes[helper_is_self()], 1);
}
