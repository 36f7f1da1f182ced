#include "shared/base/must.h"

#include <setjmp.h>

static jmp_buf *innermost;

bool
must_attempt(void (*work)(void *data), void *data)
{
   jmp_buf escape, *volatile const outer = innermost;
   volatile bool finished = false;

   innermost = &escape;
   if (!setjmp(escape)) {
      work(data);
      finished = true;
   }
   innermost = outer;
   return finished;
}

void
must_abandon(void)
{
   longjmp(*innermost, 1);
}
