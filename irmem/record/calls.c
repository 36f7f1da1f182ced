#include "record/calls.h"

struct span
calls_span_at(const struct calls *calls, unsigned depth)
{
   const struct span *span = &calls->spans[calls->span_count];
   int64_t high = span->high;

   while (span->first > depth) {
      span--;
      high = span->high > high ? span->high : high;
   }
   return (struct span){span->base, high, span->first};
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
   static uint32_t ids[CALLS_FRAME_LIMIT + 2];

   for (unsigned i = 1; i <= calls->depth; i++) {
      const struct stack stack = {ids[i - 1], calls->all[i].frame};
      if (!tables_is_stack(ids[i], stack) && !(ids[i] = tables_intern_stack(stack)))
         return 0;
   }
   return ids[calls->depth];
}
