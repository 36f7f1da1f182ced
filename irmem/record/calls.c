#include "record/calls.h"

enum {
   FETCHED_STACKS = 8 /* a new stack seldom has more new frames */
};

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

/* For one frame this is a bijection, so stacks that differ never merge as they grow. It has one
 * multiplication where hash_add() has two. */
static uint64_t
hash_frame(uint64_t hash, uint64_t frame)
{
   hash = (hash + frame + 1) * 0x9e3779b97f4a7c15;
   return hash ^ hash >> 32;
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
   static uint64_t hashes[CALLS_FRAME_LIMIT + 2];
   unsigned known = calls->depth;
   uint32_t id = 0;

   for (unsigned i = 1; i <= calls->depth; i++)
      hashes[i] = hash_frame(hashes[i - 1], calls->all[i].frame);
   for (unsigned i = 0; i < FETCHED_STACKS && i < known; i++)
      map_fetch(&tables_stacks.ids, hashes[known - i]);
   while (known && !(id = map_get(&tables_stacks.ids, hashes[known])))
      known--;
   for (unsigned i = known + 1; i <= calls->depth; i++) {
      struct stack stack = {id, calls->all[i].frame};
      id = pool_intern(&tables_stacks, hashes[i], &stack, sizeof(stack));
      if (!id)
         break;
   }
   return id;
}
