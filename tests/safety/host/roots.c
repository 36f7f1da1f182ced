/* Pointers in places and forms that a search for leaks could miss. */
#include "host.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile uintptr_t tagged[2];

static void **
map_page(int flags, int file)
{
   void **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, flags, file, 0);
   REQUIRE(page != MAP_FAILED);
   return page;
}

FRAME static void
hold_blocks(void)
{
   const int memory_file = memfd_create("pointers", 0);

   tagged[0] = (uintptr_t)keep(1001) | (uintptr_t)((uint64_t)5 << 48);
   tagged[1] = (uintptr_t)keep(1002) | 3;
   *map_page(MAP_SHARED | MAP_ANONYMOUS, -1) = keep(1003);
   REQUIRE(ftruncate(memory_file, 4096) == 0);
   *map_page(MAP_SHARED, memory_file) = keep(1004);

   void **sealed = map_page(MAP_PRIVATE | MAP_ANONYMOUS, -1);
   *sealed = keep(1005);
   mprotect(sealed, 4096, PROT_READ);
}

FRAME void
wipe_stack(void)
{
   volatile char room[65536];

   for (size_t i = 0; i < sizeof(room); i++)
      room[i] = 0;
#ifdef __i386__
   /* The loader would save these on the stack as it binds the next call. */
   __asm__ volatile("" : : "a"(0), "c"(0), "d"(0));
#endif
}

CASE(unusual_roots)
{
   hold_blocks();
   wipe_stack();
}

FRAME static void
hold_block_in(const char *path)
{
   const int file = open(path, O_RDWR | O_CREAT, 0600);

   REQUIRE(ftruncate(file, 4096) == 0);
   *map_page(MAP_PRIVATE, file) = keep(1006);
}

CASE(pointer_in_a_mapping_of)
{
   hold_block_in(arguments[0]);
   wipe_stack();
}
