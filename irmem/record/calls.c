#include "record/calls.h"

struct call_group
calls_group_at(const struct calls *calls, unsigned depth)
{
   const struct call_group *group = &calls->groups[calls->group_count];
   int64_t high = group->high;

   while (group->first > depth) {
      group--;
      high = group->high > high ? group->high : high;
   }
   return (struct call_group){group->base, high, group->first};
}

/* A sum, so that no frame waits for the one before. */
uint64_t
calls_hash(const struct calls *calls)
{
   uint64_t hash = 0;

   for (unsigned i = 1; i <= calls->depth; i++) {
      const struct position at = calls->all[i];
      const uintptr_t place = calls->mark_count ? (uintptr_t)calls->marks[at.mark].word : i;
      hash += hash_add(place, at.frame);
   }
   return hash;
}

uint32_t
calls_intern(const struct calls *calls)
{
   /* By depth, from the stack that was interned last. */
   static uint32_t ids[CALLS_MOST_FRAMES];

   ASSERT(lock_is_mine(&tables_lock));
   for (unsigned i = 1; i <= calls->depth; i++) {
      const struct stack stack = {ids[i - 1], calls->all[i].frame};
      if (!tables_is_stack(ids[i], stack) && !(ids[i] = tables_intern_stack(stack)))
         return 0;
   }
   return ids[calls->depth];
}
