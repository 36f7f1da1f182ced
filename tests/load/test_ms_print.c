/* Excerpts and damage. test_round_trip.c covers whole reports in every form that mail gives them.
 */
#include <string.h>

#include "support.h"

#define ROW "3 1,000 1,010 1,000 10 0\n"
#define ROOT "99.00% (1,000B) (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
#define F "->60.00% (600B) 0x1: f (f.c:1)\n"
#define MAIN "| ->60.00% (600B) 0x2: main (m.c:2)\n"
#define G "->40.00% (400B) 0x3: g (g.c:3)\n"
#define ROWS "f<main=600 g=400"

static void
reads_a_tree_without_its_row(void **state)
{
   (void)state;
   struct profile *profile = load_text("Look:\n1 2 3 4 5 6\n" ROOT F MAIN "|\n" G "Thanks\n");
   assert_int_equal(profile->snapshot_count, 1);
   assert_int_equal(profile->peak_heap_bytes, 1000);
   assert_string_equal(describe_rows(profile, 0), ROWS);
   assert_null(profile->incomplete);
}

static void
reads_past_a_reply_inside_a_quoted_tree(void **state)
{
   (void)state;
   struct profile *profile =
      load_text("> " ROW "> " ROOT "> " F "\nWhy so much?\n\n> " MAIN "> |\n> " G);
   assert_string_equal(describe_rows(profile, 0), ROWS);
   assert_null(profile->incomplete);
}

static void
leaves_out_nodes_that_a_reply_repeats(void **state)
{
   (void)state;
   struct profile *profile = load_text(ROW ROOT F MAIN "|\n" G "\nYou wrote:\n> " F);
   assert_string_equal(describe_rows(profile, 0), ROWS);
   assert_non_null(strstr(profile->notes[0], "left out, first on line 9"));
}

static void
says_when_an_excerpt_is_partial(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {ROW ROOT, "a tree is cut off at line 2"},
      {ROW ROOT F, "a tree is cut off at line 3"},
      {ROW ROOT F MAIN "|\n\nand so on\n", "a tree is cut off at line 7"},
      {ROW ROOT F MAIN "[...]\n" G, "lines are missing from a tree at line 5"},
      {ROW ROOT F MAIN "|\n->40.00% (4", "the file is cut off at line 6"},
      {"Number of snapshots: 2\n" ROW, "snapshots are missing when the report ends at line 2"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      struct profile *profile = load_text(cases[i][0]);
      assert_non_null(profile->incomplete);
      assert_string_equal(profile->incomplete, cases[i][1]);
   }
}

static void
notes_two_runs_in_one_mail(void **state)
{
   (void)state;
   struct profile *profile = load_text("Before:\n" ROW "After:\n" ROW);
   assert_int_equal(profile->snapshot_count, 2);
   assert_non_null(strstr(profile->notes[0], "several runs"));
}

static void
names_the_line_and_the_cause(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {ROW ROOT F "| | | ->01.00% (10B) 0x1: f (f.c:1)\n", "in:4: the node has too many bars"},
      {ROW ROOT F "\033[31m" MAIN, "in:4: expected a node"},
      {ROW ROOT "->60.00% (lots) f\n" G, "in:3: expected a node"},
      {ROW ROOT "->60.00% (600B) 0x1: f (f.=\nc:1)\n", "in:3: the mail is in quoted-printable"},
      {"Number of snapshots: 1\n" ROW "Number of snapshots: 1\n", "in:3: a second report"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      const char *start =
         talloc_strndup(test_context, load_error(cases[i][0]), strlen(cases[i][1]));
      assert_string_equal(start, cases[i][1]);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_a_tree_without_its_row),
      cmocka_unit_test(reads_past_a_reply_inside_a_quoted_tree),
      cmocka_unit_test(leaves_out_nodes_that_a_reply_repeats),
      cmocka_unit_test(says_when_an_excerpt_is_partial),
      cmocka_unit_test(notes_two_runs_in_one_mail),
      cmocka_unit_test(names_the_line_and_the_cause),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
