#include "recorder/heap/deferred.h"

#include "recorder/heap/blocks.h"
#include "recorder/heap/events.h"
#include "recorder/state/state.h"

void *_Atomic deferred_blocks;
static void (*_Atomic free_block)(void *block);

__attribute__((noinline)) bool
deferred_add(void *block, void (*free_later)(void *block))
{
   /* A thread for which there was no memory could never catch up. No census starts any more. */
   if (!threads_self && !state_is_recording()) {
      lock_take(&state_lock);
      events_lock();
      if (blocks_is_live((uintptr_t)block))
         blocks_set_live(blocks_word((uintptr_t)block), (uintptr_t)block, false);
      events_unlock();
      lock_release(&state_lock);
      return false;
   }

   free_block = free_later;
   void *first = deferred_blocks;
   do
      *(void **)block = first;
   while (!atomic_compare_exchange_weak(&deferred_blocks, &first, block));
   return true;
}

__attribute__((noinline)) void
deferred_free_all(void)
{
   if (!threads_self || threads_self->busy)
      return;
   for (void *block = atomic_exchange(&deferred_blocks, NULL), *next; block; block = next) {
      next = *(void **)block;
      free_block(block);
   }
}
