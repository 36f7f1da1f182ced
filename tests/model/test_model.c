/* The data model's tables, stacks and sums. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/merge.h"
#include "reader/model/stack.h"

static uint32_t
add_function(struct profile *profile, const char *name)
{
   uint32_t frame = profile_add_frame(profile, 0, 0x1000);
   profile_add_place(profile, frame, name, "", 0, 0);
   return frame;
}

static const char *
stack_text(struct profile *profile, uint32_t stack)
{
   struct call_trace *trace = trace_create(profile);
   trace_read(trace, profile, stack);
   const char *text = "";
   for (uint32_t i = trace->first; i < trace->count; i++)
      text = FORMAT(profile, "%s%s", text, step_function(&trace->steps[i]));
   return text;
}

static void
index_keeps_its_keys_as_it_grows(void **state)
{
   struct index *index = index_create(*state);
   for (uint32_t i = 0; i < 100000; i++) {
      assert_int_equal(*index_at(index, i / 100, i % 100), 0);
      *index_at(index, i / 100, i % 100) = i + 1;
   }
   for (uint32_t i = 0; i < 100000; i++)
      assert_int_equal(*index_at(index, i / 100, i % 100), i + 1);
}

static void
equal_texts_are_one_pointer(void **state)
{
   assert_ptr_equal(profile_text(*state, "name"), profile_text_n(*state, "names", 4));
   assert_ptr_not_equal(profile_text(*state, "name"), profile_text(*state, "names"));
}

static void
texts_are_cleaned(void **state)
{
   assert_string_equal(profile_text(*state, "größe 名 😀"), "größe 名 😀");
   assert_string_equal(profile_text(*state, "a\x1b[2J\n\x7f"), "a?[2J??");
   assert_string_equal(profile_text(*state, "\xc2\x9b"), "??");           /* a C1 control */
   assert_string_equal(profile_text(*state, "\xc0\xaf"), "??");           /* overlong */
   assert_string_equal(profile_text(*state, "\xed\xa0\x80"), "???");      /* a surrogate */
   assert_string_equal(profile_text(*state, "caf\xe9"), "caf?");          /* Latin-1 */
   assert_string_equal(profile_text(*state, "\xf4\x90\x80\x80"), "????"); /* past U+10FFFF */
   assert_string_equal(profile_text(*state, "\xf8\x90\x80\x80"), "????"); /* no first byte */
}

static void
a_stack_grows_at_either_end(void **state)
{
   struct profile *profile = *state;
   uint32_t stack = profile_add_callee(profile, 0, add_function(profile, "c"));
   stack = profile_add_caller(profile, stack, add_function(profile, "d"));
   stack = profile_add_callee(profile, stack, add_function(profile, "b"));
   stack = profile_add_callee(profile, stack, add_function(profile, "a"));
   assert_string_equal(stack_text(profile, stack), "abcd");
}

static void
allocators_fold_only_at_the_inner_end(void **state)
{
   struct profile *profile = *state;
   uint32_t allocator = add_function(profile, "A");
   profile->frames[allocator].allocator = true;
   uint32_t alone = profile_add_caller(profile, 0, allocator);
   uint32_t stack = profile_add_caller(profile, alone, add_function(profile, "b"));
   assert_string_equal(stack_text(profile, profile_add_caller(profile, stack, allocator)), "bA");
   assert_string_equal(stack_text(profile, alone), "A");
}

static void
the_largest_snapshot_is_one_with_rows(void **state)
{
   struct profile *profile = *state;
   profile_add_row(profile, profile_add_snapshot(profile, 0, 10), &(struct row){.bytes = 10});
   profile_add_snapshot(profile, 1, 99);
   assert_int_equal(profile_find_snapshot(profile, "largest")->index, 0);
   assert_int_equal(profile->peak_heap_bytes, 99);
   assert_null(profile_find_snapshot(profile, "2"));
}

static void
a_sum_does_not_grow_with_equal_parts(void **state)
{
   struct merge *merge = merge_create(*state);
   for (int i = 0; i < 50; i++) {
      struct profile *part = profile_create(NULL, "part");
      struct snapshot *snapshot = profile_add_snapshot(part, 0, 7);
      /* Two functions at one address stay two. */
      uint32_t stack = profile_add_caller(part, 0, add_function(part, i % 2 ? "odd" : "even"));
      profile_add_row(part, snapshot, &(struct row){.stack = stack, .bytes = 7});
      assert_null(merge_add(merge, part, snapshot));
      talloc_free(part);
   }

   struct profile *sum = merge_finish(merge);
   assert_int_equal(sum->stack_count, 3);
   assert_int_equal(sum->snapshots[0].row_count, 2);
   assert_int_equal(sum->snapshots[0].rows[1].bytes, 25 * 7);
   assert_string_equal(stack_text(sum, sum->snapshots[0].rows[1].stack), "odd");
}

static int
set_up(void **state)
{
   *state = profile_create(NULL, "test");
   return 0;
}

static int
tear_down(void **state)
{
   return talloc_free(*state);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(index_keeps_its_keys_as_it_grows),
      TEST(equal_texts_are_one_pointer),
      TEST(texts_are_cleaned),
      TEST(a_stack_grows_at_either_end),
      TEST(allocators_fold_only_at_the_inner_end),
      TEST(the_largest_snapshot_is_one_with_rows),
      TEST(a_sum_does_not_grow_with_equal_parts),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
