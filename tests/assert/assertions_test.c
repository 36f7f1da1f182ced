#include "outcome.h"

#include <pthread.h>
#include <ralloc.h>
#include <stdatomic.h>

/* With ralloc's header, 64 and 112 bytes. */
struct small {
   char bytes[16];
};
struct large {
   char bytes[64];
};

static void
live_metrics_count_a_context_by_type(void **state)
{
   (void)state;
   void *context = ralloc_context(NULL), *other = ralloc_context(NULL);
   for (int i = 0; i < 3; i++)
      ralloc(ralloc(context, struct small), struct large);
   ralloc(other, struct small);

   HOLDS(IRMEM_ASSERT_LIVE_COUNT(context, "small", ==, 3));
   HOLDS(IRMEM_ASSERT_LIVE_BYTES(context, "struct large", ==, 3 * 112));
   HOLDS(IRMEM_ASSERT_LIVE_BYTES(context, NULL, ==, 48 + 3 * (64 + 112)));
   ralloc_adopt(context, other);
   FAILS(IRMEM_ASSERT_LIVE_COUNT(context, "small", <=, 3), "live count of small <= 3, but it is 4");
   ralloc_free(context);
   ralloc_free(other);
}

static void
every_comparison_means_what_it_says(void **state)
{
   (void)state;
   void *one = ralloc_context(NULL);

   HOLDS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, <, 2));
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, <=, 1));
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, !=, 0));
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, >=, 1));
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, >, 0));
   FAILS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, <, 1), "but it is 1");
   FAILS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, !=, 1), "but it is 1");
   FAILS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, >, 1), "but it is 1");
   FAILS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, =, 1), "must be one of");
   ralloc_free(one);
}

static void
a_negative_limit_does_not_pass(void **state)
{
   (void)state;
   void *one = ralloc_context(NULL);

   FAILS(IRMEM_ASSERT_LIVE_BYTES(one, NULL, <=, -1), "the limit is negative");
   FAILS(IRMEM_ASSERT_LIVE_COUNT(one, NULL, !=, -5L), "the limit is negative");
   HOLDS(IRMEM_ASSERT_LIVE_BYTES(one, NULL, <=, SIZE_MAX));
   ralloc_free(one);
}

static void
a_scope_counts_what_it_carves_from_older_blocks(void **state)
{
   (void)state;
   void *context = ralloc_context(NULL);
   gc_ctx *slabs = gc_context(context);
   linear_ctx *buffers = linear_context(context);

   gc_alloc_size(slabs, 40, 8);
   irmem_scope *scope = irmem_scope_begin();
   for (int i = 0; i < 300; i++)
      gc_alloc_size(slabs, 40, 8);
   linear_alloc_child(buffers, 80);
   gc_free(gc_alloc_size(slabs, 40, 8));

   /* A slot has 64 bytes. */
   HOLDS(IRMEM_ASSERT_LIVE_BYTES(scope, NULL, ==, 300 * 64 + 80));
   HOLDS(IRMEM_ASSERT_PEAK_BYTES(scope, NULL, ==, 301 * 64 + 80));
   HOLDS(IRMEM_ASSERT_TOTAL_BYTES(scope, NULL, ==, 301 * 64 + 80));
   irmem_scope_end(scope);
   ralloc_free(context);
}

static void
peak_and_total_remember_what_is_gone(void **state)
{
   (void)state;
   static const irmem_type renamed = {sizeof(irmem_type), "renamed", 0, NULL};
   irmem_scope *scope = irmem_scope_begin();

   for (int round = 1; round <= 3; round++) {
      void *context = ralloc_context(NULL);
      for (int i = 0; i < (round == 2 ? 5 : 2); i++)
         ralloc(context, struct small);
      irmem_tag(ralloc(context, struct small), &renamed);
      ralloc_free(context);
   }
   HOLDS(IRMEM_ASSERT_PEAK_COUNT(scope, "small", ==, 5));
   HOLDS(IRMEM_ASSERT_PEAK_BYTES(scope, NULL, ==, 48 + 6 * 64));
   HOLDS(IRMEM_ASSERT_TOTAL_COUNT(scope, "small", ==, 9));
   HOLDS(IRMEM_ASSERT_TOTAL_BYTES(scope, "renamed", ==, 3 * 64));
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(scope, "small", ==, 0));
   FAILS(IRMEM_ASSERT_PEAK_BYTES(scope, "small", <, 320), "peak_and_total_remember_what_is_gone");
   irmem_scope_end(scope);
}

static void
linear_and_gc_objects_count_one_by_one(void **state)
{
   (void)state;
   void *context = ralloc_context(NULL);
   linear_ctx *linear = linear_context(context);
   gc_ctx *gc = gc_context(context);
   irmem_scope *scope = irmem_scope_begin();

   gc_free(gc_alloc(gc, struct large, 1));
   HOLDS(IRMEM_ASSERT_ALL_FREED(scope));
   for (int i = 0; i < 300; i++) {
      linear_alloc(linear, struct small);
      gc_alloc(gc, struct large, 1);
   }
   HOLDS(IRMEM_ASSERT_LIVE_BYTES(scope, "small", ==, 300 * 16));
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(context, "large", ==, 300));
   ralloc_free(context);
   HOLDS(IRMEM_ASSERT_ALL_FREED(scope));
   HOLDS(IRMEM_ASSERT_TOTAL_COUNT(scope, "large", ==, 301));
   HOLDS(IRMEM_ASSERT_PEAK_COUNT(scope, "large", ==, 300));
   irmem_scope_end(scope);
}

static void
scopes_overlap_without_nesting(void **state)
{
   (void)state;
   void *before = ralloc(NULL, struct small);
   irmem_scope *first = irmem_scope_begin();
   void *between = ralloc(NULL, struct small);
   irmem_scope *second = irmem_scope_begin();
   void *after = ralloc(NULL, struct small);

   ralloc_free(before);
   HOLDS(IRMEM_ASSERT_LIVE_COUNT(first, "small", ==, 2));
   irmem_scope_end(first);
   FAILS(IRMEM_ASSERT_ALL_FREED(second), "but it is 1");
   ralloc_free(after);
   HOLDS(IRMEM_ASSERT_ALL_FREED(second));
   irmem_scope_end(second);
   ralloc_free(between);
}

static atomic_bool noise_is_wanted, noise_has_begun;

static void *
make_noise(void *handed_over)
{
   irmem_scope *own = irmem_scope_begin();
   void *kept = ralloc(NULL, struct small);

   ralloc_free(handed_over);
   for (noise_has_begun = true; noise_is_wanted;) {
      irmem_scope_end(own);
      ralloc_free(ralloc(NULL, struct small));
      own = irmem_scope_begin();
   }
   irmem_scope_end(own);
   return kept;
}

static void
other_threads_add_nothing_but_can_free(void **state)
{
   (void)state;
   irmem_scope *scope = irmem_scope_begin();
   pthread_t thread;
   void *theirs;

   noise_is_wanted = true;
   pthread_create(&thread, NULL, make_noise, ralloc(NULL, struct small));
   while (!noise_has_begun)
      sched_yield();
   HOLDS(IRMEM_ASSERT_ALL_FREED(scope));
   HOLDS(IRMEM_ASSERT_TOTAL_COUNT(scope, "small", ==, 1));
   noise_is_wanted = false;
   pthread_join(thread, &theirs);
   ralloc_free(theirs);
   irmem_scope_end(scope);
}

static void
what_cannot_be_checked_fails(void **state)
{
   (void)state;
   void *context = ralloc_context(NULL);
   irmem_scope *ended = irmem_scope_begin();
   int local;

   irmem_scope_end(ended);
   FAILS(IRMEM_ASSERT_LIVE_BYTES(context, "smal", <=, 4096), "is its name right?");
   FAILS(IRMEM_ASSERT_LIVE_BYTES(context, "ir_variable", <=, 4096), "is its name right?");
   FAILS(IRMEM_ASSERT_PEAK_BYTES(context, NULL, <=, 4096), "use a scope");
   FAILS(IRMEM_ASSERT_ALL_FREED(ended), "neither an open scope nor");
   FAILS(IRMEM_ASSERT_ALL_FREED(&local), "neither an open scope nor");
   FAILS(IRMEM_ASSERT_ALL_FREED(NULL), "neither an open scope nor");
   FAILS(IRMEM_ASSERT_CLEAN(context, "dead-builtin"), "could not be checked: no IR");
   FAILS(IRMEM_ASSERT_CLEAN(context, "dead"), "no such rule");
   FAILS(IRMEM_ASSERT_CLEAN(context, "dead-ir dead-builtin"), "no such rule");
   FAILS(IRMEM_ASSERT_CLEAN(context, "dead-ir,"), "no such rule");
   FAILS(IRMEM_ASSERT_CLEAN(context, "nonsense, dead-ir"), "no such rule");
   FAILS(IRMEM_ASSERT_CLEAN(context, "leak"), "needs the whole heap");
   ralloc_free(context);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(live_metrics_count_a_context_by_type),
      cmocka_unit_test(every_comparison_means_what_it_says),
      cmocka_unit_test(a_negative_limit_does_not_pass),
      cmocka_unit_test(a_scope_counts_what_it_carves_from_older_blocks),
      cmocka_unit_test(peak_and_total_remember_what_is_gone),
      cmocka_unit_test(linear_and_gc_objects_count_one_by_one),
      cmocka_unit_test(scopes_overlap_without_nesting),
      cmocka_unit_test(other_threads_add_nothing_but_can_free),
      cmocka_unit_test(what_cannot_be_checked_fails),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
