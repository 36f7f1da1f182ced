/* The second thread of a census, and running out of memory on either. */
#include "census/helper.h"
#include "census/must.h"

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

#include <cmocka.h>
#include <unistd.h>

struct task {
   bool abandons, dawdles;
   bool is_done, was_helper;
};

struct pair {
   size_t blocks;
   struct task own, other;
};

static void
perform(void *data)
{
   struct task *task = data;

   if (task->dawdles)
      syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, 20000000}, NULL);
   must(!task->abandons);
   task->was_helper = helper_is_self();
   task->is_done = true;
}

static void
run_pair(void *data)
{
   struct pair *pair = data;
   helper_run(pair->blocks, (struct job){perform, &pair->own}, (struct job){perform, &pair->other});
}

static void
need_two_cores(void)
{
   cpu_set_t cores;

   assert_int_equal(sched_getaffinity(0, sizeof(cores), &cores), 0);
   if (CPU_COUNT(&cores) < 2)
      skip();
}

static void
only_a_large_census_has_a_helper(void **state)
{
   struct pair small = {.blocks = HELPER_FEWEST_BLOCKS - 1};
   struct pair large = {HELPER_FEWEST_BLOCKS, .other.dawdles = true};

   (void)state;
   need_two_cores();
   assert_true(must_attempt(run_pair, &small) && must_attempt(run_pair, &large));
   assert_true(small.own.is_done && small.other.is_done && !small.other.was_helper);
   assert_true(large.own.is_done && !large.own.was_helper && large.other.was_helper);
}

static void
a_helper_that_gives_up_ends_the_census(void **state)
{
   struct pair pair = {HELPER_FEWEST_BLOCKS, .other.abandons = true};

   (void)state;
   assert_false(must_attempt(run_pair, &pair));
}

static void
a_census_that_gives_up_waits_for_its_helper(void **state)
{
   struct pair pair = {HELPER_FEWEST_BLOCKS, .own.abandons = true, .other.dawdles = true};

   (void)state;
   need_two_cores();
   assert_false(must_attempt(run_pair, &pair));
   assert_true(pair.other.is_done);
}

enum {
   PARTS = 6
};

struct parts {
   size_t blocks;
   struct task tasks[PARTS];
   atomic_uint calls;
};

static void
perform_part(void *data, size_t part)
{
   struct parts *parts = data;

   parts->calls++;
   perform(&parts->tasks[part]);
}

static void
share_parts(void *data)
{
   struct parts *parts = data;
   helper_share(parts->blocks, PARTS, perform_part, parts);
}

static void
each_shared_part_is_done_once(void **state)
{
   (void)state;
   for (size_t blocks = HELPER_FEWEST_BLOCKS - 1; blocks <= HELPER_FEWEST_BLOCKS; blocks++) {
      struct parts parts = {blocks, .tasks[0].dawdles = true, .tasks[PARTS - 1].dawdles = true};
      assert_true(must_attempt(share_parts, &parts));
      assert_int_equal(parts.calls, PARTS);
      for (size_t i = 0; i < PARTS; i++)
         assert_true(parts.tasks[i].is_done);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_a_large_census_has_a_helper),
      cmocka_unit_test(a_helper_that_gives_up_ends_the_census),
      cmocka_unit_test(a_census_that_gives_up_waits_for_its_helper),
      cmocka_unit_test(each_shared_part_is_done_once),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
