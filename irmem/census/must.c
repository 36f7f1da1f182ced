#include "census/must.h"

#include <setjmp.h>

static jmp_buf escape;

bool
must_attempt(void (*work)(void *data), void *data)
{
   if (setjmp(escape))
      return false;
   work(data);
   return true;
}

void
must_abandon(void)
{
   longjmp(escape, 1);
}
