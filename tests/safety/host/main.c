#include "host.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FRAME void *
keep(size_t size)
{
   void *block = malloc(size);
   REQUIRE(block);
   return memset(block, 0, size);
}

FRAME void
churn(unsigned count)
{
   enum {
      SLOTS = 64
   };
   unsigned char *blocks[SLOTS] = {0};
   for (unsigned i = 0; i < count; i++) {
      const unsigned slot = i * 7 % SLOTS;
      const size_t size = 1 + i * 37 % 600;
      unsigned char *block = blocks[slot];
      if (block && i % 3 == 0) {
         block = realloc(block, size);
         REQUIRE(block && block[0] == slot);
      } else {
         free(block);
         block = calloc(1, size);
         REQUIRE(block && block[size - 1] == 0);
      }
      blocks[slot] = memset(block, (int)slot, size);
   }
   for (unsigned slot = 0; slot < SLOTS; slot++)
      free(blocks[slot]);
}

void
request_snapshot(void)
{
   void (*snapshot)(const char *) = dlsym(RTLD_DEFAULT, "irmem_snapshot");
   if (snapshot)
      snapshot("requested");
}

int
main(int argc, char **argv)
{
   char name[100];
   snprintf(name, sizeof(name), "case_%s", argc > 1 ? argv[1] : "");
   void (*run)(char **) = dlsym(RTLD_DEFAULT, name);
   if (!run)
      errx(98, "there is no %s", name);
   setvbuf(stdout, NULL, _IONBF, 0);
   run(argv + 2);
   printf("%s is done\n", argv[1]);
   return 0;
}
