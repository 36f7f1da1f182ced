/* The peak stays exact when a thread spends its credit while another is taking it. */
#include "record/peak.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
   ROUNDS = 20000,
   BLOCK = 100,
   LONGEST_DELAY = 509
};

static struct thread taker, spender = {.next = &taker};

static atomic_int started, finished;

static void
allocate(struct thread *thread)
{
   peak_count(thread, BLOCK);
   atomic_thread_fence(memory_order_seq_cst);
   peak_cover(thread, false);
}

static void
wait_for(const atomic_int *count, int round)
{
   for (unsigned long turn = 0; *count < round; turn++)
      lock_pause(turn);
}

static void *
take(void *unused)
{
   for (int round = 1; round <= ROUNDS; round++) {
      wait_for(&started, round);
      allocate(&taker);
      finished = round;
   }
   return unused;
}

static void
credit_is_not_spent_twice(void **state)
{
   pthread_t other;
   int wrong_peaks = 0;

   (void)state;
   threads_all = &spender;
   assert_int_equal(pthread_create(&other, NULL, take, NULL), 0);
   for (int round = 1; round <= ROUNDS; round++) {
      allocate(&spender);
      peak_count(&spender, -BLOCK);

      started = round;
      for (volatile int delay = round % LONGEST_DELAY; delay > 0; delay--)
         continue;
      allocate(&spender);
      wait_for(&finished, round);
      wrong_peaks += peak_bytes != (uint64_t)round * 2 * BLOCK;
   }
   assert_int_equal(pthread_join(other, NULL), 0);
   assert_int_equal(wrong_peaks, 0);
   assert_int_equal(peak_live_bytes(), peak_bytes);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(credit_is_not_spent_twice)};
   return cmocka_run_group_tests(tests, NULL, NULL);
}
