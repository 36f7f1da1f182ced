/* Ownership: moving blocks between parents, and freeing a tree. */
#include "block.h"

#include <ralloc.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Leaves the block's own links as they were. */
static inline void
ralloc_unlink(const struct ralloc_header *block)
{
   if (block->prev)
      block->prev->next = block->next;
   else if (block->parent)
      block->parent->child = block->next;
   if (block->next)
      block->next->prev = block->prev;
}

/* The links are the stack, so depth costs nothing. They are whole whenever a destructor runs,
 * which may therefore free, steal or add to what is left. */
void
ralloc_free(void *ptr)
{
   if (!ptr)
      return;
   struct ralloc_header *block = ralloc_header_of(ptr);
   ralloc_unlink(block);
   ralloc_link(NULL, block);

   while (block) {
      while (block->child)
         block = block->child;

      void (*destructor)(void *) = block->destructor;
      if (RALLOC_UNLIKELY(destructor)) {
         block->destructor = NULL;
         destructor(block + 1);
         continue;
      }

      struct ralloc_header *parent = block->parent;
      ralloc_unlink(block);
      if (RALLOC_UNLIKELY(ralloc_is_recording()))
         irmem_hook_free(block);
      else
         free(block);
      block = parent;
   }
}

void
ralloc_set_destructor(const void *ptr, void (*destructor)(void *))
{
   if (ptr)
      ralloc_header_of(ptr)->destructor = destructor;
}

void
ralloc_steal(const void *new_ctx, void *ptr)
{
   if (!ptr)
      return;
   ralloc_unlink(ralloc_header_of(ptr));
   ralloc_link(new_ctx, ralloc_header_of(ptr));
}

void
ralloc_adopt(const void *new_ctx, void *old_ctx)
{
   if (!new_ctx || !old_ctx || new_ctx == old_ctx)
      return;
   struct ralloc_header *to = ralloc_header_of(new_ctx), *from = ralloc_header_of(old_ctx);

   struct ralloc_header *last = NULL;
   for (struct ralloc_header *child = from->child; child; child = child->next) {
      child->parent = to;
      last = child;
   }
   if (!last)
      return;

   last->next = to->child;
   if (to->child)
      to->child->prev = last;
   to->child = from->child;
   from->child = NULL;
}

void *
ralloc_parent(const void *ptr)
{
   struct ralloc_header *parent = ptr ? ralloc_header_of(ptr)->parent : NULL;
   return parent ? parent + 1 : NULL;
}

static void *_Atomic ralloc_autofree_root;

static void
ralloc_free_at_exit(void)
{
   ralloc_free(atomic_exchange(&ralloc_autofree_root, NULL));
}

void *
ralloc_autofree_context(void)
{
   void *root = ralloc_autofree_root;
   if (root)
      return root;

   void *fresh = ralloc_context(NULL);
   if (fresh && atexit(ralloc_free_at_exit) == 0 &&
       atomic_compare_exchange_strong(&ralloc_autofree_root, &root, fresh))
      return fresh;
   ralloc_free(fresh);
   return root;
}
