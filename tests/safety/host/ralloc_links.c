/* Trees with the header of Mesa's ralloc, enough of them to be recognised, and some of them broken.
 */
#include "host.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
   TREES = 200,
   CHILDREN = 20
};

struct header {
   struct header *parent, *child, *prev, *next;
   void (*destructor)(void *);
   void *padding;
};

static struct header *roots[TREES];

static struct header *
add_block(struct header *parent)
{
   struct header *block = keep(80);
   if (parent) {
      block->parent = parent;
      block->next = parent->child;
      if (block->next)
         block->next->prev = block;
      parent->child = block;
   }
   return block;
}

static void
grow_forest(void)
{
   for (int i = 0; i < TREES; i++) {
      roots[i] = add_block(NULL);
      for (int j = 0; j < CHILDREN; j++)
         add_block(add_block(roots[i]));
   }
   request_snapshot();
}

CASE(cyclic_ralloc_links)
{
   grow_forest();
   roots[0]->parent = roots[0]->child = roots[0];
   roots[1]->child->next = roots[1]->child->prev = roots[1]->child;

   /* A ring of siblings, and a root that is its own grandchild's child. Every link has its mate. */
   struct header *first = roots[2]->child, *last = first;
   while (last->next)
      last = last->next;
   last->next = first;
   first->prev = last;
   roots[3]->parent = roots[3]->child->child;
   roots[3]->parent->child = roots[3];
}

CASE(corrupt_ralloc_links)
{
   grow_forest();
   void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   void *freed = malloc(1 << 20);
   const uintptr_t wild[] = {1,
                             UINTPTR_MAX,
                             (uintptr_t)forbidden,
                             (uintptr_t)freed,
                             (uintptr_t)roots[TREES - 1] + 3,
                             (uintptr_t)roots[TREES - 1],
                             (uintptr_t)&roots};
   free(freed);

   /* Each wild value in each word of a header, and where a vtable pointer would be. */
   struct header **root = roots;
   for (size_t value = 0; value < sizeof(wild) / sizeof(*wild); value++) {
      for (size_t word = 0; word <= sizeof(struct header) / sizeof(void *); word++) {
         ((uintptr_t *)(*root++)->child)[word] = wild[value];
         ((uintptr_t *)*root++)[word] = wild[value];
      }
   }
}
