#include "recorder/heap/clearing.h"

#include "recorder/heap/blocks.h"
#include "recorder/stacks/site_groups.h"
#include "shared/base/system.h"

#include <unistd.h>

enum {
   PAGES_AT_ONCE = 256 /* this runs on the program's stack */
};

static void
clear_resident_pages(uintptr_t at, uintptr_t end)
{
   const size_t page = getpagesize();
   unsigned char states[PAGES_AT_ONCE];

   while (at < end) {
      const uintptr_t first = at / page * page;
      const size_t size = end - first < PAGES_AT_ONCE * page ? end - first : PAGES_AT_ONCE * page;
      if (!system_pages_in_core(first, size, states))
         return;
      for (size_t i = 0; at < first + size; i++) {
         const uintptr_t next = (i + 1) * page < size ? first + (i + 1) * page : first + size;
         if (states[i] & 1)
            memset((void *)at, 0, next - at);
         at = next;
      }
   }
}

__attribute__((noinline)) void
clearing_rest(char *block, size_t from, size_t size, uint32_t site)
{
   /* glibc gives a very large block a new mapping of its own. */
   if (from >= size || (blocks_allocator.has_size_words && !blocks_size_by_word((uintptr_t)block)))
      return;
   /* Of a slab or buffer only the live objects are ever read, and a compiler makes very many. */
   if (size - from <= CLEARED_WHOLE)
      memset(block + from, 0, size - from);
   else if (!site || !site_groups_site_makes_containers(site))
      clear_resident_pages((uintptr_t)block + from, (uintptr_t)block + size);
}
