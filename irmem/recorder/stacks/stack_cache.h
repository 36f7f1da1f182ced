/* One thread's cache of the stacks at which it has allocated, and of which came after which.
 *
 * A compiler allocates in much the same order every time. An entry has the inner part of a stack,
 * as far as it differed from the stack before, its site, and eight entries that have followed it.
 * If the stack pointer is that of one of those, and all frames are in place, the stack and its site
 * are known with no unwinding and no search. Entries lie in the order in which they were first met,
 * and are fetched an allocation ahead.
 */
#ifndef IRMEM_RECORDER_STACKS_STACK_CACHE_H
#define IRMEM_RECORDER_STACKS_STACK_CACHE_H

#include "recorder/stacks/calls.h"

#include <string.h>

enum {
   STACK_CACHE_FOLLOWERS = 8,
   STACK_CACHE_TAG_BITS = 64 / STACK_CACHE_FOLLOWERS,
};

struct cached_stack {
   uint64_t follower_tags; /* a few bits of each one's `sp`, the first one's lowest */
   uint32_t followers[STACK_CACHE_FOLLOWERS];
   uint64_t key; /* its stack pointer, plus a hash of all that goes into a site besides the stack */
   _Alignas(8) uint32_t site;
   bool makes_no_shaders;            /* a copy of the site's flag, once that is set */
   uint16_t kept, kept_marks;        /* of the outer frames, which it shares with the one before */
   uint16_t frame_count, mark_count; /* of the others; 0 if the entry cannot be a follower */
   /* The innermost is repeated up to a multiple of CALLS_MARKS_AT_ONCE. A position for each frame
    * follows them. */
   struct mark marks[];
};

/* An entry is known by its place in `words`, and stays where it is until one is added. */
struct stack_cache {
   VECTOR(uint64_t) words;
   struct map index;
   uint32_t last; /* the entry that `calls` has the stack of, or 0 */
};

static inline struct cached_stack *
stack_cache_get(const struct stack_cache *cache, uint32_t id)
{
   return (struct cached_stack *)&cache->words.items[id];
}

static inline uint64_t
stack_cache_tag(uintptr_t sp)
{
   return sp / 16 % (1 << STACK_CACHE_TAG_BITS);
}

static inline struct position *
cached_stack_positions(struct cached_stack *entry)
{
   return (struct position *)(entry->marks + entry->mark_count);
}

/* At least one item, and so many at once that there is seldom a second turn. */
static inline void
cached_stack_copy(void *to, const void *from, const void *end, size_t item_size)
{
   const size_t step = CALLS_MARKS_AT_ONCE * item_size;

   do {
      memcpy(to, from, step);
      to = (char *)to + step;
      from = (const char *)from + step;
   } while (unlikely(from < end));
}

/* Whether the thread's stack, which has that key, is the entry's. */
__attribute__((always_inline)) static inline bool
cached_stack_holds(const struct cached_stack *entry, const struct calls *calls, uint64_t key)
{
   return likely(entry->key == key) &&
          !marks_find_change(entry->marks, entry->marks + entry->mark_count) &&
          !calls_find_change(calls, entry->kept_marks);
}

/* Brings `calls` to an entry that holds. `net` is as for calls_replace(). */
__attribute__((always_inline)) static inline void
cached_stack_replay(struct cached_stack *entry, struct calls *calls, int64_t net)
{
   calls_replace(calls, entry->kept, entry->frame_count, net);

   const struct position *positions = cached_stack_positions(entry);
   cached_stack_copy(&calls->marks[entry->kept_marks], entry->marks, positions,
                     sizeof(struct mark));
   cached_stack_copy(&calls->all[calls->kept + 1], positions, positions + entry->frame_count,
                     sizeof(struct position));
}

static inline struct cached_stack *
stack_cache_arrive(struct stack_cache *cache, uint32_t id)
{
   struct cached_stack *entry = stack_cache_get(cache, id);

   for (int i = 0; i < 2; i++) {
      const char *next = (const char *)stack_cache_get(cache, entry->followers[i]);
      __builtin_prefetch(next, 1);
      __builtin_prefetch(next + 64);
      __builtin_prefetch(next + 128);
      __builtin_prefetch(next + 192);
   }
   cache->last = id;
   return entry;
}

static inline void
cached_stack_swap_to_front(struct cached_stack *entry, unsigned index)
{
   const unsigned shift = index * STACK_CACHE_TAG_BITS;
   const uint64_t tags = entry->follower_tags;
   const uint64_t difference = (tags ^ tags >> shift) % (1 << STACK_CACHE_TAG_BITS);
   const uint32_t id = entry->followers[index];

   entry->follower_tags = tags ^ difference ^ difference << shift;
   entry->followers[index] = entry->followers[0];
   entry->followers[0] = id;
}

/* The follower of the last entry that holds, or NULL. Five times in six it is the one that held
 * last time, which is kept in front. */
__attribute__((always_inline)) static inline struct cached_stack *
stack_cache_follow(struct stack_cache *cache, const struct calls *calls, uintptr_t sp,
                   uint64_t site_key)
{
   const uint64_t lowest = UINT64_MAX / ((1 << STACK_CACHE_TAG_BITS) - 1),
                  highest = lowest << (STACK_CACHE_TAG_BITS - 1);
   if (unlikely(!cache->last))
      return NULL;

   struct cached_stack *last = stack_cache_get(cache, cache->last);
   if (cached_stack_holds(stack_cache_get(cache, last->followers[0]), calls, sp + site_key))
      return stack_cache_arrive(cache, last->followers[0]);

   /* A tag that is equal leaves zero, and taking one away then sets its highest bit. */
   const uint64_t tags = last->follower_tags ^ stack_cache_tag(sp) * lowest;
   for (uint64_t equal = (tags - lowest) & ~tags & highest << STACK_CACHE_TAG_BITS; equal;
        equal &= equal - 1) {
      const unsigned index = (unsigned)__builtin_ctzll(equal) / STACK_CACHE_TAG_BITS;
      const uint32_t id = last->followers[index];
      if (cached_stack_holds(stack_cache_get(cache, id), calls, sp + site_key)) {
         cached_stack_swap_to_front(last, index);
         return stack_cache_arrive(cache, id);
      }
   }
   return NULL;
}

/* The entry for a stack that had to be unwound, which now follows the last one. NULL if it is new.
 */
struct cached_stack *stack_cache_find(struct stack_cache *cache, const struct calls *calls,
                                      uintptr_t sp, uint64_t site_key);

/* The same for a new one, given its site. Most sites allocate only once or twice, and their entries
 * are not remembered. NULL when memory runs out. */
struct cached_stack *stack_cache_add(struct stack_cache *cache, const struct calls *calls,
                                     uintptr_t sp, uint64_t site_key, uint32_t site,
                                     unsigned site_lookups);

/* For the thread itself. */
void stack_cache_clear(struct stack_cache *cache);

#endif
