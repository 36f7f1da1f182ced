/* A library that the host links, whose constructor runs before that of a preloaded library. */
#include <stdlib.h>

void *early_block;

__attribute__((constructor)) static void
library_constructor(void)
{
   early_block = malloc(701);
}
