/* Ways into the allocator that go past a preloaded malloc and free. */
#include "host.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void __libc_free(void *block);

static void *volatile held;

/* Some come from malloc's heap, and others have a mapping each. */
static void
give_away(void (*release)(void *))
{
   void *blocks[100];

   mallopt(M_MMAP_THRESHOLD, 128 << 10);
   for (size_t i = 0; i < 100; i++)
      blocks[i] = keep(i * i * 40 + 1);
   for (size_t i = 0; i < 100; i++)
      release(blocks[i]);
   request_snapshot();
   churn(1000);
}

static void
use_plugin(void *plugin)
{
   REQUIRE(plugin != NULL);
   give_away(dlsym(plugin, "plugin_free"));
   held = ((void *(*)(size_t))dlsym(plugin, "plugin_malloc"))(50000000);
}

CASE(deepbind)
{
   use_plugin(dlopen(arguments[0], RTLD_NOW | RTLD_DEEPBIND));
}

/* The other libc can take only blocks with a mapping of their own. */
CASE(dlmopen)
{
   void *plugin = dlmopen(LM_ID_NEWLM, arguments[0], RTLD_NOW), *blocks[20];

   REQUIRE(plugin != NULL);
   mallopt(M_MMAP_THRESHOLD, 128 << 10);
   for (size_t i = 0; i < 20; i++)
      blocks[i] = keep(1000000);
   for (size_t i = 0; i < 20; i++)
      ((void (*)(void *))dlsym(plugin, "plugin_free"))(blocks[i]);
}

CASE(libc_free)
{
   give_away(__libc_free);
   give_away(dlsym(dlopen(LIBC_SO, RTLD_NOW), "free"));
}

/* The argument is where free is in libc's file, so that no symbol is asked for. */
CASE(free_by_address)
{
   const struct link_map *libc = dlopen(LIBC_SO, RTLD_NOW);
   give_away((void (*)(void *))(libc->l_addr + strtoul(arguments[0], NULL, 16)));
}

#define FUNCTION(name, type, ...) ((type(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, name))

CASE(sized_frees)
{
   for (size_t size = 64; size < 1000000; size *= 2) {
      FUNCTION("free_sized", void, void *, size_t)(keep(size), size);
      FUNCTION("free_aligned_sized", void, void *, size_t, size_t)
      (aligned_alloc(64, size), 64, size);
   }
}

CASE(jemalloc_family)
{
   enum {
      ZERO = 0x40
   };
   for (size_t size = 8; size < 1000000; size += size / 4) {
      FUNCTION("sdallocx", void, void *, size_t, int)(keep(size), size, 0);

      char *block = FUNCTION("mallocx", void *, size_t, int)(size, 0);
      memset(block, 1, FUNCTION("nallocx", size_t, size_t, int)(size, 0));
      const size_t usable =
         FUNCTION("xallocx", size_t, void *, size_t, size_t, int)(block, size, 0, 0);
      REQUIRE(usable == FUNCTION("sallocx", size_t, void *, int)(block, 0));
      memset(block, 1, usable);
      block = FUNCTION("rallocx", void *, void *, size_t, int)(block, usable + 40, ZERO);
      REQUIRE(block[usable - 1] == 1 && !memcmp(block + usable, (char[40]){0}, 40));
      FUNCTION("dallocx", void, void *, int)(block, 0);
   }
   held = FUNCTION("mallocx", void *, size_t, int)(30000000, 0);
}

CASE(asks_for_other_allocators)
{
   printf("%d %d\n", !dlsym(RTLD_DEFAULT, "sdallocx"), !dlsym(RTLD_DEFAULT, "free_sized"));
}

CASE(aligned_alloc)
{
   for (size_t alignment = 16; alignment <= 8192; alignment *= 2) {
      held = aligned_alloc(alignment, 2 * alignment);
      REQUIRE(held && (uintptr_t)held % alignment == 0);
   }
}

/* Functions of tcmalloc and mimalloc that take a block from malloc, as far as they are there. */
CASE(allocator_extensions)
{
   void (*free_sized)(void *, size_t) = dlsym(RTLD_DEFAULT, "tc_free_sized");
   void *(*resize_cleared)(void *, size_t) = dlsym(RTLD_DEFAULT, "mi_rezalloc");

   if (!free_sized)
      free_sized = dlsym(RTLD_DEFAULT, "mi_free_size");
   /* The first call clears the error of a look-up that failed, and the second frees its text. */
   dlerror();
   dlerror();
   for (size_t size = 1; free_sized && size < 300; size++) {
      free_sized(malloc(size), size);
      churn(10);
   }
   for (size_t size = 1; resize_cleared && size < 300; size++) {
      const char *block = resize_cleared(calloc(1, size), size + 100);
      for (size_t i = 0; i < size + 100; i++)
         REQUIRE(!block[i]);
      free((void *)block);
   }
}
