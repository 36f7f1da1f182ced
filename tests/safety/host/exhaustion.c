/* Hosts that use up a 32-bit address space. */
#include "host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void **volatile newest;

FRAME static size_t
take_all(size_t size)
{
   size_t bytes = 0;

   for (void **block; (block = malloc(size)); bytes += size) {
      *block = newest;
      newest = block;
   }
   REQUIRE(errno == ENOMEM);
   return bytes;
}

/* Each turn has a stack that irmem has not seen, and no memory to spare for it. */
FRAME static void
allocate_from_new_stacks(unsigned path, int depth)
{
   if (depth == 0)
      free(keep(16));
   else if (path & 1)
      allocate_from_new_stacks(path >> 1, depth - 1);
   else if (depth > 0) {
      allocate_from_new_stacks(path >> 1, depth - 1);
      REQUIRE(depth > 0);
   }
}

/* Writes the bytes that it got into the file "got". With the argument "abort", it then dies. */
CASE(allocate_until_it_fails)
{
   FILE *got = fopen("got", "w");
   void *spare = keep(16);
   size_t bytes = 0;

   setvbuf(got, NULL, _IONBF, 0);
   for (size_t size = 1 << 20; size >= 16; size /= 16)
      bytes += take_all(size);
   free(spare);
   for (unsigned path = 0; path < 1 << 12; path++)
      allocate_from_new_stacks(path, 12);
   fprintf(got, "%zu\n", bytes);
   if (arguments[0])
      abort();
}

/* So many that a census of them takes more than irmem's share. */
CASE(many_small_blocks)
{
   for (int i = 0; i < 1500000; i++) {
      void **block = keep(96);
      *block = newest;
      newest = block;
   }
   request_snapshot();
}
