/* Hosts that lean on the details of their allocator. */
#include "host.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Only jemalloc has the first, and only mimalloc the second. */
extern const char mallctl[] __attribute__((weak)), mi_version[] __attribute__((weak));

CASE(whole_family)
{
   printf("jemalloc: %s\n", mallctl ? "yes" : "no");
   churn(50000);
   for (int i = 0; i < 100; i++)
      keep(1 + i % 8);

   static void *blocks[6];
   REQUIRE(posix_memalign(&blocks[0], 256, 1000) == 0);
   blocks[1] = aligned_alloc(256, 512);
   blocks[2] = memalign(256, 300);
   blocks[3] = valloc(70);
   /* mimalloc 2.0.9 misaligns one of these by itself. */
   for (int i = 0; i < 4; i++)
      REQUIRE(blocks[i] && (mi_version || (uintptr_t)blocks[i] % 256 == 0));
   blocks[4] = reallocarray(calloc(3, 5), 6, 3);
   blocks[5] = realloc(malloc(300000), 400000);
}

CASE(failed_calls)
{
   const volatile size_t most = SIZE_MAX;
   void *block = keep(61), *aligned;
   for (size_t less = 0; less < 64; less++) {
      errno = 0;
      REQUIRE(!malloc(most - less) && errno == ENOMEM);
      REQUIRE(!calloc(1, most - less));
      REQUIRE(!realloc(block, most - less));
      REQUIRE(posix_memalign(&aligned, 64, most - less) == ENOMEM);
   }
   REQUIRE(!calloc(most / 2 + 2, 2));
   REQUIRE(!reallocarray(block, most / 2 + 2, 2));
   REQUIRE(posix_memalign(&aligned, 3, 8) == EINVAL);
}

CASE(errno_is_kept)
{
   errno = EDOM;
   churn(200000);
   keep(62);
   REQUIRE(errno == EDOM);
}

CASE(fill_usable_size)
{
   for (size_t size = 1; size <= 200; size++) {
      unsigned char *kept = keep(size), *grown = malloc(size);
      memset(kept, 0xff, malloc_usable_size(kept));
      const size_t usable = malloc_usable_size(grown);
      REQUIRE(usable >= size);
      memset(grown, 0xee, usable);
      grown = realloc(grown, usable + 100);
      REQUIRE(grown && grown[usable - 1] == 0xee);
      free(grown);
   }
}

/* Only where glibc's own rounding would forgive it. */
FRAME static char *
overrun(char *block, size_t size, int byte)
{
   if (size % 16 != 8)
      block[size] = (char)byte;
   return block;
}

CASE(overrun_by_a_byte)
{
   for (size_t size = 1; size <= 200; size++) {
      overrun(keep(size), size, 0);
      free(overrun(malloc(size), size, 0xff));
      free(realloc(overrun(malloc(size), size, 'x'), size + 50));
   }
}

/* Each is pointed to from where a ralloc header would have its parent or its first child. */
FRAME static void
guard(char *block, size_t offset, size_t page)
{
   static void **volatile newest;

   REQUIRE(mprotect(block + offset, page, PROT_NONE) == 0);
   for (int link = 0; link < 2; link++) {
      void **words = keep(64);
      words[link] = block;
      words[7] = newest;
      newest = words;
   }
}

CASE(guard_pages)
{
   const size_t page = getpagesize();
   for (size_t pages = 1; pages <= 64; pages *= 2) {
      guard(valloc(pages * page), 0, page);
      guard(valloc(pages * page), (pages - 1) * page, page);
   }
   /* Without alignment, the first whole page can begin anywhere in a would-be header. */
   for (size_t i = 0; i < 2048; i++) {
      char *block = malloc(2 * page + i % 61 * 16);
      guard(block, -(uintptr_t)block % page, page);
   }
   request_snapshot();
}

static atomic_bool snapshots_are_over;

static void *
guard_again_and_again(void *unused)
{
   const size_t page = getpagesize();
   char *stacks[64];

   for (size_t i = 0; i < 64; i++)
      stacks[i] = valloc(2 * page);
   for (size_t i = 0; !snapshots_are_over || i % 128; i++)
      REQUIRE(mprotect(stacks[i % 64], page, i / 64 % 2 ? PROT_READ | PROT_WRITE : PROT_NONE) == 0);
   for (size_t i = 0; i < 64; i++)
      free(stacks[i]);
   return unused;
}

CASE(guard_pages_come_and_go)
{
   pthread_t thread;

   REQUIRE(pthread_create(&thread, NULL, guard_again_and_again, NULL) == 0);
   for (int i = 0; i < 100; i++)
      request_snapshot();
   snapshots_are_over = true;
   pthread_join(thread, NULL);
}

CASE(hold_secrets)
{
   /* Put together here, so that only the heap has it. */
   for (int i = 0; i < 100; i++)
      snprintf(keep(100), 100, "%s-%s-%d", "top", "secret", i);
   request_snapshot();
}

FRAME static void branch_left(unsigned path, int depth);
FRAME static void branch_right(unsigned path, int depth);

static inline void
branch(unsigned path, int depth)
{
   if (depth == 0)
      keep(16);
   else if (path & 1)
      branch_left(path >> 1, depth - 1);
   else
      branch_right(path >> 1, depth - 1);
}

static void
branch_left(unsigned path, int depth)
{
   branch(path, depth);
}

static void
branch_right(unsigned path, int depth)
{
   branch(path, depth);
   REQUIRE(depth >= 0);
}

/* Each allocation has a stack of its own, so the recorder's tables and the profile keep growing. */
CASE(many_stacks)
{
   request_snapshot();
   for (unsigned path = 0; path < 1 << 17; path++) {
      branch(path, 17);
      if (path % (1 << 15) == 0)
         request_snapshot();
   }
   churn(10000);
}
