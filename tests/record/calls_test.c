/* The stacks and peaks that a thread's calls give, against plain models of both. */
#include "recorder/stacks/calls.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
   FRAMES = 3, /* with 0, which stands for a cut */
   DEEPEST = 7,
   STACKS = 1 << 2 * DEEPEST,
   ROUNDS = 20000,
};

static void
expect_frames(uint32_t id, const struct calls *calls)
{
   for (unsigned depth = calls->depth; depth; depth--, id = tables_stack(id)->caller) {
      assert_int_not_equal(id, 0);
      assert_int_equal(tables_stack(id)->frame, calls->all[depth].frame);
   }
   assert_int_equal(id, 0);
}

static void
equal_stacks_have_equal_ids(void **state)
{
   static struct calls calls;
   static uint32_t ids[STACKS];
   unsigned seed = 1;

   (void)state;
   for (int round = 0; round < ROUNDS; round++) {
      unsigned spelling = 0;
      calls.depth = 1 + rand_r(&seed) % DEEPEST;
      for (unsigned depth = 1; depth <= calls.depth; depth++) {
         calls.all[depth].frame = rand_r(&seed) % FRAMES;
         spelling = spelling * (FRAMES + 1) + calls.all[depth].frame + 1;
      }

      lock_take(&tables_lock);
      const uint32_t id = calls_intern(&calls);
      lock_release(&tables_lock);
      expect_frames(id, &calls);
      if (ids[spelling])
         assert_int_equal(id, ids[spelling]);
      ids[spelling] = id;
   }
}

/* A site is found beside its stack, or in the index if it came much later. */
static void
equal_sites_have_equal_ids(void **state)
{
   enum {
      LEAVES = 500,
      THREADS = 12
   };
   static uint32_t ids[LEAVES][THREADS];
   unsigned seed = 1;

   (void)state;
   lock_take(&tables_lock);
   const uint32_t frame = calls_add_frame(&(struct ledger_frame){0}, 0);
   for (uint32_t stacks[LEAVES], leaves = 0; leaves < LEAVES;) {
      stacks[leaves] =
         tables_intern_stack((struct ledger_stack){leaves ? stacks[leaves - 1] : 0, frame});
      leaves++;
      for (int i = rand_r(&seed) % (2 * THREADS); i--;) {
         const unsigned leaf = i % 4 ? rand_r(&seed) % leaves : leaves - 1;
         const struct site site = {.stack = stacks[leaf], .thread = rand_r(&seed) % THREADS};
         uint32_t *id = &ids[leaf][site.thread];

         assert_int_equal(tables_find_site(&site), *id);
         *id = *id ? *id : ledger.sites.count + 1;
         assert_int_equal(tables_intern_site(site), *id);
      }
   }
   lock_release(&tables_lock);
}

/* Each call is from a frame of its own, so that no wrong peak hides behind a higher one. */
static void
peaks_are_those_of_watching_every_call(void **state)
{
   static struct calls calls;
   static int64_t peaks[ROUNDS * DEEPEST + 1];
   int64_t net = 0, bases[DEEPEST + 1] = {0};
   unsigned seed = 1;

   (void)state;
   lock_take(&tables_lock);
   for (int i = 0; i < ROUNDS; i++) {
      const unsigned kept = calls.depth ? rand_r(&seed) % calls.depth : 0;
      calls_replace(&calls, kept, 1 + rand_r(&seed) % (DEEPEST - kept), net);
      for (unsigned depth = kept + 1; depth <= calls.depth; depth++) {
         calls.all[depth].frame = calls_add_frame(&(struct ledger_frame){0}, 0);
         bases[depth] = net;
      }

      net += rand_r(&seed) % (2 * CALLS_SMALLEST_PEAK);
      calls_note_net(&calls, net);
      for (unsigned depth = 1; depth <= calls.depth; depth++) {
         int64_t *peak = &peaks[calls.all[depth].frame];
         *peak = net - bases[depth] > *peak ? net - bases[depth] : *peak;
      }
      net -= rand_r(&seed) % (2 * CALLS_SMALLEST_PEAK);
   }
   calls_end(&calls, 0);
   lock_release(&tables_lock);

   assert_int_equal(calls.group_count, 0);
   for (uint32_t id = 1; id <= ledger.frames.count; id++)
      assert_int_equal(calls_peaks_of(id)->from_here,
                       peaks[id] < CALLS_SMALLEST_PEAK ? 0 : peaks[id]);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_stacks_have_equal_ids),
      cmocka_unit_test(peaks_are_those_of_watching_every_call),
      cmocka_unit_test(equal_sites_have_equal_ids),
   };

   ledger_start();
   return cmocka_run_group_tests(tests, NULL, NULL);
}
