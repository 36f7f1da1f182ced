/* Whichever instruction of a fold is the last before a kill, a reader gets the true figures.
 *
 * A child folds, one instruction at a time, in memory that it shares with the test. */
#include "recorder/heap/events.h"
#include "recorder/heap/timeline.h"
#include "recorder/state/state.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum {
   CHUNKS = 4,
   SPIKE = 1000000,
};

static struct thread *threads[2];
static uint32_t sites[2];

static void *
map_shared(size_t size)
{
   void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   assert_ptr_not_equal(memory, MAP_FAILED);
   return memory;
}

static int
share_the_ledger(void **state)
{
   (void)state;
   ledger.header = map_shared(sizeof(*ledger.header));
   for (enum ledger_table table = 0; table < LEDGER_TABLE_COUNT; table++) {
      for (unsigned chunk = 0; chunk < CHUNKS; chunk++)
         ledger.tables[table].chunks[chunk] =
            map_shared(ledger_item_size(table) << (POOL_FIRST_SHIFT + chunk));
   }
   for (int i = 0; i < 2; i++) {
      threads[i] = threads_adopt();
      lock_take(&tables_lock);
      sites[i] = tables_intern_site((struct site){.thread = threads[i]->ledger_id});
      lock_release(&tables_lock);
      threads[i]->work_until_fold = LEDGER_RING_EVENTS;
   }
   return 0;
}

/* Returns how many instructions that took. */
static unsigned
check_after_each_instruction(void (*work)(void), void (*check)(void))
{
   unsigned steps = 0;
   int status;
   const pid_t child = fork();

   if (!child) {
      if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && !raise(SIGSTOP))
         work();
      _exit(0);
   }
   for (; waitpid(child, &status, 0) == child && WIFSTOPPED(status); steps++) {
      assert_true(WSTOPSIG(status) == SIGTRAP || WSTOPSIG(status) == SIGSTOP);
      check();
      assert_int_equal(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL), 0);
   }
   if (!steps)
      skip();
   return steps;
}

static void
expect_account(const struct ledger *copy, uint32_t site, uint64_t bytes, uint64_t bytes_at_peak)
{
   const struct account *account = ledger_get(copy, accounts, site);

   assert_int_equal(account->bytes, bytes);
   assert_int_equal(account->blocks, 1);
   assert_int_equal(account->saved_peak == copy->header->peak_number ? account->saved_bytes
                                                                     : account->bytes,
                    bytes_at_peak);
}

static void
check_accounts(void)
{
   static struct account accounts[3];
   static struct ledger_header header;
   struct event_stream streams[2];
   struct fold_cursor cursors[2];
   struct ledger copy = ledger;

   header = *ledger.header;
   copy.header = &header;
   copy.accounts.chunks[0] = memcpy(accounts, ledger.accounts.chunks[0], sizeof(accounts));
   for (int i = 0; i < 2; i++) {
      memcpy(&streams[i], threads[i]->stream, sizeof(streams[i]));
      cursors[i] = (struct fold_cursor){
         .stream = &streams[i], .ring = threads[i]->ring, .end = streams[i].written};
   }
   fold_from_outside(&copy, cursors);
   assert_int_equal(header.peak.heap_bytes, 730);
   expect_account(&copy, sites[0], 5, 30);
   expect_account(&copy, sites[1], 200, 700);
}

/* Folding one thread after the other would give a peak of 735 or 830. */
static void
the_peak_and_its_shares_are_exact(void **state)
{
   static const struct {
      int thread, site, block, size;
   } calls[] = {{0, 0, 1, 100}, {1, 1, 2, 200},  {1, 0, 1, -100}, {0, 0, 3, 30},
                {1, 1, 4, 500}, {1, 1, 4, -500}, {0, 0, 5, 5},    {1, 0, 3, -30}};

   (void)state;
   for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++)
      events_append(threads[calls[i].thread], calls[i].size < 0 ? EVENT_FREE : EVENT_ALLOCATE,
                    (uint64_t)calls[i].block << 10,
                    calls[i].size < 0 ? -calls[i].size : calls[i].size, sites[calls[i].site]);
   assert_true(check_after_each_instruction(events_catch_up, check_accounts) > 100);
   assert_int_equal(threads[1]->stream->folded, 5);
}

static void
add_last_point(void)
{
   timeline_add_point((struct ledger_moment){.allocations = LEDGER_MOST_POINTS + 1});
}

static unsigned points_left;

static void
check_timeline(void)
{
   uint64_t later = UINT64_MAX;
   unsigned spikes = 0;

   points_left = 0;
   for (uint32_t id = ledger.header->last_point; id; points_left++) {
      const struct point *point = pool_item(&ledger.points, id, sizeof(*point));
      if (point->moment.allocations >= later ||
          (later != UINT64_MAX && later - point->moment.allocations > 2))
         fail_msg("a point is out of order, or missing");
      later = point->moment.allocations;
      spikes += point->high == SPIKE;
      id = point->earlier;
   }
   assert_in_range(later, 1, 2);
   assert_in_range(spikes, 1, 2);
}

static void
the_timeline_is_whole_while_it_is_thinned(void **state)
{
   (void)state;
   state_now = STATE_RECORDING;
   for (uint64_t i = 1; i <= LEDGER_MOST_POINTS; i++) {
      timeline_stretch.high = i == 101 ? SPIKE : 0;
      timeline_add_point((struct ledger_moment){.allocations = i});
   }
   check_after_each_instruction(add_last_point, check_timeline);
   assert_int_equal(points_left, LEDGER_MOST_POINTS / 2 + 1);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_peak_and_its_shares_are_exact),
      cmocka_unit_test(the_timeline_is_whole_while_it_is_thinned),
   };
   return cmocka_run_group_tests(tests, share_the_ledger, NULL);
}
