#include "fake_recorder.h"

#include <ralloc.h>
#include <string.h>
#include <wchar.h>

static void
copies_are_tagged_children(void **state)
{
   char *copy = ralloc_strdup(*state, "vec4");
   assert_string_equal(copy, "vec4");
   assert_ptr_equal(ralloc_parent(copy), *state);
   assert_recorded_as(copy, "string");
   assert_recorded_as(ralloc_asprintf(*state, "%d", 1), "string");
   assert_memory_equal(ralloc_memdup(*state, "a\0b", 3), "a\0b", 3);
   assert_null(ralloc_strdup(*state, NULL));
   assert_null(ralloc_strndup(*state, NULL, 3));
}

static void
counted_forms_need_no_terminator(void **state)
{
   const char bare[3] = {'x', 'y', 'z'};
   char *str = ralloc_strndup(*state, bare, sizeof(bare));
   assert_true(ralloc_strncat(&str, bare, sizeof(bare)));
   assert_true(ralloc_strncat(&str, "w", SIZE_MAX));
   assert_string_equal(str, "xyzxyzw");
   assert_true(ralloc_str_append(&str, bare, 1, 2));
   assert_string_equal(str, "xxy");
   assert_string_equal(ralloc_strndup(*state, "ab", SIZE_MAX), "ab");
}

static void
a_string_keeps_its_place_as_it_grows(void **state)
{
   char *str = ralloc_strdup(*state, "");
   void *child = ralloc_context(str);
   for (int i = 0; i < 100; i++)
      assert_true(ralloc_strcat(&str, "0123456789"));
   assert_int_equal(strlen(str), 1000);
   assert_ptr_equal(ralloc_parent(str), *state);
   assert_ptr_equal(ralloc_parent(child), str);
}

static void
a_string_can_be_appended_to_itself(void **state)
{
   char *str = ralloc_strdup(*state, "ab");
   for (int i = 0; i < 6; i++) {
      assert_true(ralloc_strcat(&str, str));
      assert_true(ralloc_asprintf_append(&str, "%s", str));
   }
   assert_int_equal(strlen(str), 2 << 12);
   for (size_t i = 0; str[i]; i++)
      assert_int_equal(str[i], "ab"[i % 2]);
}

static void
text_of_every_length_is_whole(void **state)
{
   for (int width = 1; width < 1100; width++) {
      char *str = ralloc_asprintf(*state, "%*d", width, 7);
      assert_int_equal(strlen(str), width);
      assert_int_equal(str[width - 1], '7');
      ralloc_free(str);
   }
}

static void
rewrite_tail_advances_and_shrinks(void **state)
{
   char *str = ralloc_asprintf(*state, "mul %200s", "");
   const size_t before = ralloc_total_size(str);
   size_t start = 4;
   assert_true(ralloc_asprintf_rewrite_tail(&str, &start, "r%d", 10));
   assert_true(ralloc_asprintf_rewrite_tail(&str, &start, ";"));
   assert_string_equal(str, "mul r10;");
   assert_int_equal(start, 8);
   assert_true(ralloc_total_size(str) < before);
}

static void
appending_to_null_starts_a_root(void **state)
{
   char *appended = NULL, *rewritten = NULL;
   size_t start = 99;
   assert_true(ralloc_asprintf_append(&appended, "%s", "if"));
   assert_true(ralloc_asprintf_rewrite_tail(&rewritten, &start, "%s", "else"));
   assert_string_equal(appended, "if");
   assert_string_equal(rewritten, "else");
   assert_int_equal(start, 4);
   assert_null(ralloc_parent(appended));
   ralloc_steal(*state, appended);
   ralloc_steal(*state, rewritten);
}

static void
bad_requests_change_nothing(void **state)
{
   char *str = ralloc_strdup(*state, "kept"), *none = NULL;
   size_t start = SIZE_MAX;
   assert_false(ralloc_str_append(&str, "x", 4, SIZE_MAX - 4));
   assert_false(ralloc_asprintf_rewrite_tail(&str, &start, "x"));
   assert_false(ralloc_strcat(&none, "x"));
   /* The C locale cannot encode this character. */
   assert_false(ralloc_asprintf_append(&str, "%lc", (wint_t)0x20ac));
   assert_null(ralloc_asprintf(*state, "%lc", (wint_t)0x20ac));
   assert_string_equal(str, "kept");
   assert_int_equal(start, SIZE_MAX);
}

int
main(void)
{
   struct CMUnitTest tests[] = {
      TEST_WITH_ROOT(copies_are_tagged_children),
      TEST_WITH_ROOT(counted_forms_need_no_terminator),
      TEST_WITH_ROOT(a_string_keeps_its_place_as_it_grows),
      TEST_WITH_ROOT(a_string_can_be_appended_to_itself),
      TEST_WITH_ROOT(text_of_every_length_is_whole),
      TEST_WITH_ROOT(rewrite_tail_advances_and_shrinks),
      TEST_WITH_ROOT(appending_to_null_starts_a_root),
      TEST_WITH_ROOT(bad_requests_change_nothing),
   };
   return RUN_OFF_AND_ON(tests);
}
