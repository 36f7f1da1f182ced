/* With threads that allocate at once and free one another's blocks, the accounts add up to the
 * peak. A compile's figures are exact. */
#include "recorder/heap/fold.h"
#include "recorder/heap/recorder.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
   THREADS = 3,
   ROUNDS = 60000,
   PLACES = 4096,
   LARGEST = 300,
   CHECK_INTERVAL = 500,
};

static void *_Atomic places[PLACES];
static atomic_int wrong_sums;

static void
check_sums(void)
{
   uint64_t now = 0, at_peak = 0;

   threads_stop();
   for (uint32_t id = 1; id <= ledger.accounts.count; id++) {
      const struct account *account = tables_account(id);
      now += account->bytes;
      at_peak +=
         account->saved_peak == ledger.header->peak_number ? account->saved_bytes : account->bytes;
   }
   wrong_sums +=
      now != fold_live_bytes() || at_peak != ledger.header->peak.heap_bytes || now > at_peak;
   threads_resume();
}

__attribute__((noinline)) static void *
allocate(struct thread *thread, size_t size)
{
   void *block = malloc(size + BLOCK_TAIL);
   return recorder_add(thread, (uintptr_t)block, size, &(struct origin){.caller = &CALLER}) ? block
                                                                                            : NULL;
}

static void
release(struct thread *thread, void *block)
{
   const struct block record = recorder_find((uintptr_t)block, true);

   recorder_remove(thread, &record);
   free(block);
}

static void *
churn(void *argument)
{
   unsigned seed = (uintptr_t)argument;
   struct thread *thread = threads_enter();

   for (int round = 1; round <= ROUNDS; round++) {
      /* Blocks get larger, so that there are new peaks all along. */
      void *new = allocate(thread, 1 + rand_r(&seed) % LARGEST + round / 100);
      void *old = atomic_exchange(&places[rand_r(&seed) % PLACES], new);
      if (old)
         release(thread, old);
      if (round % CHECK_INTERVAL == 0)
         check_sums();
   }
   threads_leave(thread);
   return NULL;
}

static void
accounts_add_up(void **state)
{
   pthread_t threads[THREADS];

   (void)state;
   for (uintptr_t i = 0; i < THREADS; i++)
      assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)i), 0);
   for (int i = 0; i < THREADS; i++)
      assert_int_equal(pthread_join(threads[i], NULL), 0);
   assert_int_equal(wrong_sums, 0);
   assert_true(ledger.header->peak_number > PLACES);
   assert_true(ledger.header->peak.heap_bytes > (uint64_t)PLACES * LARGEST);
}

/* A cache drops an older block from the very site at which the compile has blocks of its own. */
static void
a_compile_counts_only_its_own_blocks(void **state)
{
   enum {
      COUNT = 20000, /* more than its log has room for at first */
      OLD = 2
   };
   static void *blocks[COUNT];
   struct thread *thread = threads_enter();

   (void)state;
   state_now = STATE_RECORDING;
   for (volatile int i = 0; i < COUNT; i++) {
      if (i == OLD) {
         costs_open(thread);
         assert_true(costs_list(thread, &(struct ledger_compile){0}));
      }
      blocks[i] = allocate(thread, 100);
      if (i == 10)
         release(thread, blocks[0]);
      if (i > 10 && i % 2)
         release(thread, blocks[i]);
   }
   const struct ledger_compile *compile = thread->costs.compile;
   assert_true(costs_close(thread, COMPILE_FINISHED));
   threads_leave(thread);

   const size_t kept = COUNT - OLD - (COUNT - 10) / 2;
   assert_int_equal(compile->bytes, kept * 100);
   assert_int_equal(compile->peak_bytes, (kept + 1) * 100);
   assert_int_equal(thread->costs.log.count, kept);
   assert_int_equal(spans_entry_start(thread->costs.log.items[0]), (uintptr_t)blocks[OLD]);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(accounts_add_up),
      cmocka_unit_test(a_compile_counts_only_its_own_blocks),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
