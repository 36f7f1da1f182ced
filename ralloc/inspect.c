/* Describing a tree without changing it. */
#include "block.h"

#include <ralloc.h>

struct ralloc_walk {
   const struct ralloc_header *block; /* NULL at the end */
   int depth;
};

static struct ralloc_walk
ralloc_walk_start(const void *ptr)
{
   return (struct ralloc_walk){ptr ? ralloc_header_of(ptr) : NULL, 0};
}

static void
ralloc_walk_step(struct ralloc_walk *walk)
{
   if (walk->block->child) {
      walk->block = walk->block->child;
      walk->depth++;
      return;
   }
   while (walk->depth > 0 && !walk->block->next) {
      walk->block = walk->block->parent;
      walk->depth--;
   }
   walk->block = walk->depth > 0 ? walk->block->next : NULL;
}

/* Parents come before their children. Ledgers are left out, so that Valgrind changes no figure. */
static void
ralloc_walk_next(struct ralloc_walk *walk)
{
   do
      ralloc_walk_step(walk);
   while (walk->block && ralloc_kind_of(walk->block + 1) == RALLOC_LEDGER);
}

size_t
ralloc_total_size(const void *ptr)
{
   size_t total = 0;
   for (struct ralloc_walk walk = ralloc_walk_start(ptr); walk.block; ralloc_walk_next(&walk))
      total += ralloc_bytes_of(walk.block);
   return total;
}

void
ralloc_print_info(FILE *f, const void *p, unsigned flags)
{
   enum {
      ALL,
      LINEAR,
      GC,
      OTHER,
      GROUPS
   };
   static const char *const group_names[GROUPS] = {"all", "linear", "gc", "other"};
   static const struct {
      const char *name;
      unsigned group;
   } kinds[] = {
      [RALLOC_PLAIN] = {"block", OTHER},
      [RALLOC_LINEAR_CONTEXT] = {"linear context", LINEAR},
      [RALLOC_LINEAR_DATA] = {"linear data", LINEAR},
      [RALLOC_GC_CONTEXT] = {"gc context", GC},
      [RALLOC_GC_DATA] = {"gc data", GC},
   };
   size_t blocks[GROUPS] = {0}, bytes[GROUPS] = {0};

   for (struct ralloc_walk walk = ralloc_walk_start(p); walk.block; ralloc_walk_next(&walk)) {
      const enum ralloc_kind kind = ralloc_kind_of(walk.block + 1);
      const size_t size = ralloc_bytes_of(walk.block);
      if (!(flags & RALLOC_PRINT_INFO_SUMMARY_ONLY)) {
         fprintf(f, "%*s%p %s, %zu bytes\n", 2 * walk.depth, "", (const void *)walk.block,
                 kinds[kind].name, size);
      }
      blocks[ALL]++;
      bytes[ALL] += size;
      blocks[kinds[kind].group]++;
      bytes[kinds[kind].group] += size;
   }
   for (unsigned group = 0; group < GROUPS; group++)
      fprintf(f, "%s: %zu blocks, %zu bytes\n", group_names[group], blocks[group], bytes[group]);
}
