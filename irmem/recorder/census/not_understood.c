#include "recorder/census/not_understood.h"

#include "shared/base/memory.h"

#include <stdio.h>
#include <string.h>

PER_RUN char not_understood[512];

void
not_understood_add(const char *clause)
{
   const size_t length = strlen(not_understood);

   if (!strstr(not_understood, clause))
      snprintf(not_understood + length, sizeof(not_understood) - length, "%s%s", length ? "; " : "",
               clause);
}
