/* A C program with a malloc of its own, which opens libstdc++ later and uses its operators. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char arena[16 << 20];
static size_t used;

void *
malloc(size_t size)
{
   void *block = arena + used;
   used += size / 16 * 16 + 16;
   return block;
}

void *
calloc(size_t count, size_t size)
{
   return malloc(count * size);
}

void *
realloc(void *block, size_t size)
{
   return block ? memmove(malloc(size), block, size) : malloc(size);
}

void
free(void *block)
{
   if (block && (size_t)((char *)block - arena) >= sizeof(arena))
      abort();
}

/* As the loader would for a library that was opened with RTLD_LOCAL. */
static void *
find(const char *symbol)
{
   void *global = dlsym(RTLD_DEFAULT, symbol);
   return global ? global : dlsym(dlopen("libstdc++.so.6", RTLD_NOW), symbol);
}

int
main(void)
{
   void *(*operator_new)(size_t) = find(sizeof(size_t) == 8 ? "_Znwm" : "_Znwj");
   void (*operator_delete)(void *) = find("_ZdlPv");

   operator_delete(operator_new(100));
   puts("done");
   return 0;
}
