#include "annotate.h"

#include <ralloc.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

struct ralloc_ledger {
   char *first;
   size_t spacing, count;
   void *objects[]; /* by slot, NULL where there is none */
};

bool ralloc_annotating;
static bool ralloc_under_massif;

/* No request tells which tool runs, but the library that Valgrind preloads does. The other tools
 * are left alone: DHAT warns at every request, and Callgrind would count their cost. */
__attribute__((constructor(101))) static void
ralloc_annotate_start(void)
{
   if (!RUNNING_ON_VALGRIND)
      return;
   const char *wanted = secure_getenv("RALLOC_VALGRIND"), *preload = getenv("LD_PRELOAD");
   if (!preload || (wanted && strcmp(wanted, "0") == 0))
      return;
   ralloc_under_massif = strstr(preload, "vgpreload_massif") != NULL;
   ralloc_annotating = ralloc_under_massif || strstr(preload, "vgpreload_memcheck") != NULL;
}

static void
ralloc_annotate_shrink(void *ptr, const void *end)
{
   struct ralloc_header *block = ralloc_header_of(ptr);
   VALGRIND_RESIZEINPLACE_BLOCK(block, ralloc_bytes_of(block), (char *)end - (char *)block, 0);
}

static void
ralloc_annotate_release_all(void *ptr)
{
   const struct ralloc_ledger *ledger = ptr;
   for (size_t i = 0; i < ledger->count; i++) {
      if (ledger->objects[i])
         VALGRIND_FREELIKE_BLOCK(ledger->objects[i], 0);
   }
}

struct ralloc_ledger *
ralloc_annotate_block(void *ptr, void *first, size_t spacing)
{
   /* A block from the recorder is larger than was asked for, and the recorder reads all of it. */
   if (!ralloc_annotating || ralloc_is_recording())
      return NULL;

   const struct ralloc_header *block = ralloc_header_of(ptr);
   const size_t count = (size_t)((char *)block + ralloc_bytes_of(block) - (char *)first) / spacing;
   const size_t size = ralloc_extent_(sizeof(struct ralloc_ledger), sizeof(void *), count);
   struct ralloc_ledger *ledger =
      ralloc_block(ptr, size, RALLOC_LEDGER, (struct ralloc_label){IRMEM_HOOK_BLOCK, 0, NULL});
   if (!ledger)
      return NULL;
   memset(ledger, 0, size);
   *ledger = (struct ralloc_ledger){first, spacing, count};
   ralloc_set_destructor(ledger, ralloc_annotate_release_all);

   ralloc_annotate_shrink(ptr, first);
   if (ralloc_under_massif)
      ralloc_annotate_shrink(ledger, ledger);
   return ledger;
}

void
ralloc_annotate_open(const struct ralloc_ledger *ledger, void *start, size_t size)
{
   if (ledger)
      VALGRIND_MAKE_MEM_DEFINED(start, size);
}

void
ralloc_annotate_close(const struct ralloc_ledger *ledger, void *start, size_t size)
{
   if (ledger)
      VALGRIND_MAKE_MEM_NOACCESS(start, size);
}

static void **
ralloc_annotate_entry(struct ralloc_ledger *ledger, const char *slot)
{
   return &ledger->objects[(size_t)(slot - ledger->first) / ledger->spacing];
}

void
ralloc_annotate_carve(struct ralloc_ledger *ledger, char *slot, size_t prefix, size_t size)
{
   if (!ledger)
      return;
   *ralloc_annotate_entry(ledger, slot) = slot + prefix;
   VALGRIND_MAKE_MEM_DEFINED(slot, prefix);
   VALGRIND_MALLOCLIKE_BLOCK(slot + prefix, size, 0, 0);
}

void
ralloc_annotate_release(struct ralloc_ledger *ledger, char *slot)
{
   if (!ledger)
      return;
   void **entry = ralloc_annotate_entry(ledger, slot);
   VALGRIND_FREELIKE_BLOCK(*entry, 0);
   *entry = NULL;
}
