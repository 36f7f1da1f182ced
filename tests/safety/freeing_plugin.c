/* A library that calls malloc and free by name, and has a destructor that frees. */
#include <stdlib.h>

static void *until_the_end;

void *
plugin_malloc(size_t size)
{
   return malloc(size);
}

void
plugin_free(void *block)
{
   free(block);
}

__attribute__((constructor)) static void
plugin_constructor(void)
{
   until_the_end = malloc(91);
}

__attribute__((destructor)) static void
plugin_destructor(void)
{
   free(until_the_end);
}
