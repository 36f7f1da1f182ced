#include "recorder/heap/clearing.h"

#include "recorder/heap/blocks.h"
#include "recorder/stacks/makers.h"
#include "shared/base/system.h"

#include <unistd.h>

enum {
   PAGES_AT_ONCE = 256 /* this runs on the program's stack */
};

/* Of a slab or buffer only the live objects are ever read, and a compiler makes very many. */
static bool
makes_containers(uint32_t site)
{
   const uint32_t id = __atomic_load_n(&makers_of_site(site)->mix, __ATOMIC_RELAXED);
   const struct mix *mix = id ? pool_item(&ledger.mixes, id, sizeof(*mix)) : NULL;

   for (int i = 0; mix && i < LEDGER_MIX_TYPES && mix->shares[i].type; i++) {
      const struct ledger_type *type = pool_item(&ledger.types, mix->shares[i].type, sizeof(*type));
      if (type->kind == TYPE_OVERHEAD)
         return true;
   }
   return tables_site(site)->kind == SITE_GC_SLAB || tables_site(site)->kind == SITE_LINEAR_BUFFER;
}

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
   if (size - from <= CLEARED_WHOLE)
      memset(block + from, 0, size - from);
   else if (!site || !makes_containers(site))
      clear_resident_pages((uintptr_t)block + from, (uintptr_t)block + size);
}
