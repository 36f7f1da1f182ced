#include "recorder/stacks/routes.h"

enum {
   MOST_FRAMES = 32,       /* in a follower */
   FEWEST_ALLOCATIONS = 3, /* that a site has made before its routes are remembered */
   FIRST_ID = sizeof(struct route) / sizeof(uint64_t),
   /* Marks and positions are copied several at once. */
   SPARE_WORDS = CALLS_MARKS_AT_ONCE * sizeof(struct mark) / sizeof(uint64_t),
   /* Past this a thread starts afresh. */
   MOST_WORDS = (sizeof(void *) << 21) / sizeof(uint64_t),
};

static size_t
words_of(const struct route *route)
{
   return (sizeof(*route) + route->mark_count * sizeof(struct mark) +
           route->frame_count * sizeof(struct position)) /
          sizeof(uint64_t);
}

static uint32_t
next_id(const struct routes *routes)
{
   return routes->words.count ? routes->words.count : FIRST_ID;
}

/* It lies where the next one will, and has no frames. */
static struct route *
pass(struct routes *routes, const struct route *route)
{
   const uint32_t id = next_id(routes);

   routes->last = 0;
   return vector_reserve(&routes->words, id + FIRST_ID)
             ? memcpy(routes_get(routes, id), route, sizeof(*route))
             : NULL;
}

static uint32_t
add(struct routes *routes, const struct calls *calls, const struct route *new, uint64_t key)
{
   if (routes->words.count > (tables_are_crowded() ? MOST_WORDS / 8 : MOST_WORDS))
      routes_clear(routes);

   const uint32_t id = next_id(routes);
   const size_t end = id + words_of(new);
   uint32_t *indexed =
      vector_reserve(&routes->words, end + SPARE_WORDS) ? map_at(&routes->index, key) : NULL;
   if (!indexed)
      return 0;

   struct route *route = routes_get(routes, id);
   *route = *new;
   for (unsigned i = 0, from = route->kept_marks; i < route->mark_count; i++) {
      route->marks[i] = calls->marks[from];
      from += from + 1 < calls->mark_count;
   }
   for (unsigned i = 0; i < route->frame_count; i++)
      route_positions(route)[i] = calls->all[calls->kept + 1 + i];
   routes->words.count = end;
   return *indexed = id;
}

static void
add_follower(struct route *route, uint32_t id, uintptr_t sp)
{
   for (int i = ROUTE_FOLLOWERS - 1; i > 0; i--)
      route->followers[i] = route->followers[i - 1];
   route->followers[0] = id;
   route->follower_tags = route->follower_tags << ROUTE_TAG_BITS | routes_tag(sp);
}

static struct route
describe(const struct calls *calls, uint64_t key)
{
   struct route route = {.key = key, .kept = calls->kept};

   if (calls->mark_count && calls->kept && calls->depth - calls->kept <= MOST_FRAMES) {
      route.kept_marks = calls->all[calls->kept].mark + 1;
      route.mark_count = (calls->mark_count - route.kept_marks + CALLS_MARKS_AT_ONCE - 1) /
                         CALLS_MARKS_AT_ONCE * CALLS_MARKS_AT_ONCE;
      route.frame_count = calls->depth - calls->kept;
   }
   return route;
}

static uint64_t
index_key(const struct calls *calls, const struct route *route, uint64_t site_key)
{
   return hash_add(calls_hash(calls) + site_key, route->frame_count);
}

static struct route *
go_to(struct routes *routes, const struct calls *calls, uint32_t id, uintptr_t sp)
{
   if (routes_get(routes, id)->frame_count && routes->last)
      add_follower(routes_get(routes, routes->last), id, sp);
   routes_arrive(routes, id);
   if (!calls->mark_count)
      routes->last = 0;
   return routes_get(routes, id);
}

struct route *
routes_find(struct routes *routes, const struct calls *calls, uintptr_t sp, uint64_t site_key)
{
   const struct route route = describe(calls, sp + site_key);
   const uint32_t id = map_get(&routes->index, index_key(calls, &route, site_key));

   return id ? go_to(routes, calls, id, sp) : NULL;
}

struct route *
routes_add(struct routes *routes, const struct calls *calls, uintptr_t sp, uint64_t site_key,
           uint32_t site, unsigned site_lookups)
{
   struct route route = describe(calls, sp + site_key);

   route.site = site;
   if (site_lookups < FEWEST_ALLOCATIONS)
      return pass(routes, &route);

   const uint32_t id = add(routes, calls, &route, index_key(calls, &route, site_key));
   return id ? go_to(routes, calls, id, sp) : NULL;
}

void
routes_clear(struct routes *routes)
{
   vector_free(&routes->words);
   map_free(&routes->index);
   routes->last = 0;
}
