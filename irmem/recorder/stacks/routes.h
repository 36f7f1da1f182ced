/* One thread's memory of where it has allocated, and of where it went next.
 *
 * A compiler allocates in much the same order every time. A route is the inner part of a stack, as
 * far as it differed from the stack before, with its site.
 * It remembers eight routes that have followed it. If the stack pointer is that of one of them, and
 * all frames are in place, the stack and its site are known with no unwinding and no search.
 * Routes lie in the order in which they were first met, and are fetched an allocation ahead.
 */
#ifndef IRMEM_RECORDER_STACKS_ROUTES_H
#define IRMEM_RECORDER_STACKS_ROUTES_H

#include "recorder/stacks/calls.h"

#include <string.h>

enum {
   ROUTE_FOLLOWERS = 8,
   ROUTE_TAG_BITS = 64 / ROUTE_FOLLOWERS,
};

struct route {
   uint64_t follower_tags; /* a few bits of each one's `sp`, the first one's lowest */
   uint32_t followers[ROUTE_FOLLOWERS];
   uint64_t key; /* its stack pointer, plus a hash of all that goes into a site besides the stack */
   _Alignas(8) uint32_t site;
   bool makes_no_shaders;            /* a copy of the site's flag, once that is set */
   uint16_t kept, kept_marks;        /* of the outer frames, which it shares with the one before */
   uint16_t frame_count, mark_count; /* of the others; 0 if the route cannot be a follower */
   /* The innermost is repeated up to a multiple of CALLS_MARKS_AT_ONCE. A position for each frame
    * follows them. */
   struct mark marks[];
};

/* A route is known by its place in `words`, and stays where it is until one is added. */
struct routes {
   VECTOR(uint64_t) words;
   struct map index;
   uint32_t last; /* the route that `calls` has the stack of, or 0 */
};

static inline struct route *
routes_get(const struct routes *routes, uint32_t id)
{
   return (struct route *)&routes->words.items[id];
}

static inline uint64_t
routes_tag(uintptr_t sp)
{
   return sp / 16 % (1 << ROUTE_TAG_BITS);
}

static inline struct position *
route_positions(struct route *route)
{
   return (struct position *)(route->marks + route->mark_count);
}

/* At least one item, and so many at once that there is seldom a second turn. */
static inline void
route_copy(void *to, const void *from, const void *end, size_t item_size)
{
   const size_t step = CALLS_MARKS_AT_ONCE * item_size;

   do {
      memcpy(to, from, step);
      to = (char *)to + step;
      from = (const char *)from + step;
   } while (unlikely(from < end));
}

/* Whether the thread's stack, which has that key, is the route's. */
__attribute__((always_inline)) static inline bool
route_holds(const struct route *route, const struct calls *calls, uint64_t key)
{
   return likely(route->key == key) &&
          !marks_find_change(route->marks, route->marks + route->mark_count) &&
          !calls_find_change(calls, route->kept_marks);
}

/* Brings `calls` to a route that holds. `net` is as for calls_replace(). */
__attribute__((always_inline)) static inline void
route_replay(struct route *route, struct calls *calls, int64_t net)
{
   calls_replace(calls, route->kept, route->frame_count, net);

   const struct position *positions = route_positions(route);
   route_copy(&calls->marks[route->kept_marks], route->marks, positions, sizeof(struct mark));
   route_copy(&calls->all[calls->kept + 1], positions, positions + route->frame_count,
              sizeof(struct position));
}

static inline struct route *
routes_arrive(struct routes *routes, uint32_t id)
{
   struct route *route = routes_get(routes, id);

   for (int i = 0; i < 2; i++) {
      const char *next = (const char *)routes_get(routes, route->followers[i]);
      __builtin_prefetch(next, 1);
      __builtin_prefetch(next + 64);
      __builtin_prefetch(next + 128);
      __builtin_prefetch(next + 192);
   }
   routes->last = id;
   return route;
}

static inline void
route_swap_to_front(struct route *route, unsigned index)
{
   const unsigned shift = index * ROUTE_TAG_BITS;
   const uint64_t tags = route->follower_tags;
   const uint64_t difference = (tags ^ tags >> shift) % (1 << ROUTE_TAG_BITS);
   const uint32_t id = route->followers[index];

   route->follower_tags = tags ^ difference ^ difference << shift;
   route->followers[index] = route->followers[0];
   route->followers[0] = id;
}

/* The follower of the last route that holds, or NULL. Five times in six it is the one that held
 * last time, which is kept in front. */
__attribute__((always_inline)) static inline struct route *
routes_follow(struct routes *routes, const struct calls *calls, uintptr_t sp, uint64_t site_key)
{
   const uint64_t lowest = UINT64_MAX / ((1 << ROUTE_TAG_BITS) - 1),
                  highest = lowest << (ROUTE_TAG_BITS - 1);
   if (unlikely(!routes->last))
      return NULL;

   struct route *last = routes_get(routes, routes->last);
   if (route_holds(routes_get(routes, last->followers[0]), calls, sp + site_key))
      return routes_arrive(routes, last->followers[0]);

   /* A tag that is equal leaves zero, and taking one away then sets its highest bit. */
   const uint64_t tags = last->follower_tags ^ routes_tag(sp) * lowest;
   for (uint64_t equal = (tags - lowest) & ~tags & highest << ROUTE_TAG_BITS; equal;
        equal &= equal - 1) {
      const unsigned index = (unsigned)__builtin_ctzll(equal) / ROUTE_TAG_BITS;
      const uint32_t id = last->followers[index];
      if (route_holds(routes_get(routes, id), calls, sp + site_key)) {
         route_swap_to_front(last, index);
         return routes_arrive(routes, id);
      }
   }
   return NULL;
}

/* The route to a stack that had to be unwound, which now follows the last one. NULL if it is new.
 */
struct route *routes_find(struct routes *routes, const struct calls *calls, uintptr_t sp,
                          uint64_t site_key);

/* The same for a new one, given its site. Most sites allocate only once or twice, and for those
 * the route is a passing one, which is not remembered. NULL when memory runs out. */
struct route *routes_add(struct routes *routes, const struct calls *calls, uintptr_t sp,
                         uint64_t site_key, uint32_t site, unsigned site_lookups);

/* For the thread itself. */
void routes_clear(struct routes *routes);

#endif
