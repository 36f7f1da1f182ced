#include "recorder/stacks/stack_cache.h"

enum {
   MOST_FRAMES = 32,       /* in a follower */
   FEWEST_ALLOCATIONS = 3, /* that a site has made before its stacks are remembered */
   FIRST_ID = sizeof(struct cached_stack) / sizeof(uint64_t),
   /* Marks and positions are copied several at once. */
   SPARE_WORDS = CALLS_MARKS_AT_ONCE * sizeof(struct mark) / sizeof(uint64_t),
   /* Past this a thread starts afresh. */
   MOST_WORDS = (sizeof(void *) << 20) / sizeof(uint64_t),
};

static size_t
words_of(const struct cached_stack *entry)
{
   return (sizeof(*entry) + entry->mark_count * sizeof(struct mark) +
           entry->frame_count * sizeof(struct position)) /
          sizeof(uint64_t);
}

static uint32_t
next_id(const struct stack_cache *cache)
{
   return cache->words.count ? cache->words.count : FIRST_ID;
}

/* Returns a copy of the entry that lasts until the next is added, and is not remembered. */
static struct cached_stack *
use_once(struct stack_cache *cache, const struct cached_stack *entry)
{
   const uint32_t id = next_id(cache);

   cache->last = 0;
   return vector_reserve(&cache->words, id + FIRST_ID)
             ? memcpy(stack_cache_get(cache, id), entry, sizeof(*entry))
             : NULL;
}

static uint32_t
add(struct stack_cache *cache, const struct calls *calls, const struct cached_stack *new,
    uint64_t key)
{
   if (cache->words.count > (tables_are_crowded() ? MOST_WORDS / 8 : MOST_WORDS))
      stack_cache_clear(cache);

   const uint32_t id = next_id(cache);
   const size_t end = id + words_of(new);
   uint32_t *indexed =
      vector_reserve(&cache->words, end + SPARE_WORDS) ? map_at(&cache->index, key) : NULL;
   if (!indexed)
      return 0;

   struct cached_stack *entry = stack_cache_get(cache, id);
   *entry = *new;
   for (unsigned i = 0, from = entry->kept_marks; i < entry->mark_count; i++) {
      entry->marks[i] = calls->marks[from];
      from += from + 1 < calls->mark_count;
   }
   for (unsigned i = 0; i < entry->frame_count; i++)
      cached_stack_positions(entry)[i] = calls->all[calls->kept + 1 + i];
   cache->words.count = end;
   return *indexed = id;
}

static void
add_follower(struct cached_stack *entry, uint32_t id, uintptr_t sp)
{
   for (int i = STACK_CACHE_FOLLOWERS - 1; i > 0; i--)
      entry->followers[i] = entry->followers[i - 1];
   entry->followers[0] = id;
   entry->follower_tags = entry->follower_tags << STACK_CACHE_TAG_BITS | stack_cache_tag(sp);
}

static struct cached_stack
describe(const struct calls *calls, uint64_t key)
{
   struct cached_stack entry = {.key = key, .kept = calls->kept};

   if (calls->mark_count && calls->kept && calls->depth - calls->kept <= MOST_FRAMES) {
      entry.kept_marks = calls->all[calls->kept].mark + 1;
      entry.mark_count = (calls->mark_count - entry.kept_marks + CALLS_MARKS_AT_ONCE - 1) /
                         CALLS_MARKS_AT_ONCE * CALLS_MARKS_AT_ONCE;
      entry.frame_count = calls->depth - calls->kept;
   }
   return entry;
}

static uint64_t
index_key(const struct calls *calls, const struct cached_stack *entry, uint64_t site_key)
{
   return hash_add(calls_hash(calls) + site_key, entry->frame_count);
}

static struct cached_stack *
go_to(struct stack_cache *cache, const struct calls *calls, uint32_t id, uintptr_t sp)
{
   if (stack_cache_get(cache, id)->frame_count && cache->last)
      add_follower(stack_cache_get(cache, cache->last), id, sp);
   stack_cache_arrive(cache, id);
   if (!calls->mark_count)
      cache->last = 0;
   return stack_cache_get(cache, id);
}

struct cached_stack *
stack_cache_find(struct stack_cache *cache, const struct calls *calls, uintptr_t sp,
                 uint64_t site_key)
{
   const struct cached_stack entry = describe(calls, sp + site_key);
   const uint32_t id = map_get(&cache->index, index_key(calls, &entry, site_key));

   return id ? go_to(cache, calls, id, sp) : NULL;
}

struct cached_stack *
stack_cache_add(struct stack_cache *cache, const struct calls *calls, uintptr_t sp,
                uint64_t site_key, uint32_t site, unsigned site_lookups)
{
   struct cached_stack entry = describe(calls, sp + site_key);

   entry.site = site;
   if (site_lookups < FEWEST_ALLOCATIONS)
      return use_once(cache, &entry);

   const uint32_t id = add(cache, calls, &entry, index_key(calls, &entry, site_key));
   return id ? go_to(cache, calls, id, sp) : NULL;
}

void
stack_cache_clear(struct stack_cache *cache)
{
   vector_free(&cache->words);
   map_free(&cache->index);
   cache->last = 0;
}
