#include "shared/base/assert.h"

#include "shared/base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
assert_fail(const char *condition, const char *file, int line)
{
   char text[512];

   snprintf(text, sizeof(text), "irmem: internal check failed at %s:%d: %s\n", file, line,
            condition);
   system_write(2, text, strlen(text));
   abort();
}
