/* Both notations as people paste them. */
#include <string.h>

#include "support.h"

#define ROOT_LABEL "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"

#define ROW "3 1,000 1,010 1,000 10 0\n"
#define ROOT "99.00% (1,000B) " ROOT_LABEL
#define F "->60.00% (600B) 0x1: f<int&> (f.c:1)\n"
#define MAIN "| ->60.00% (600B) 0x2: main (m.c:2)\n"
#define G "->40.00% (400B) 0x3: g (g.c:3)\n"
#define PRINTED F MAIN "|\n" G

#define COUNTERS "mem_heap_B=1000\nmem_heap_extra_B=10\nmem_stacks_B=0\nheap_tree=peak\n"
#define HEAD                                                                                       \
   "desc: (none)\ncmd: ./p\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\ntime=5\n"
#define RAW_ROOT "n2: 1000 " ROOT_LABEL
#define RAW_F " n1: 600 0x1: f<int&> (f.c:1)\n"
#define RAW_G " n0: 400 0x3: g (g.c:3)\n"
#define RAW RAW_F "  n0: 600 0x2: main (m.c:2)\n" RAW_G

#define ROWS "f<int&><main=600 g=400"

/* `margin` is a format for the number of the line. */
static char *
paste(const char *text, const char *margin, bool as_html)
{
   char *result = FORMAT(test_context, "Here it is:\n%s", as_html ? "<pre>\n" : "```\n");
   for (unsigned line = 8; *text; line++, text++) {
      result = talloc_asprintf_append_buffer(result, margin, line);
      for (; *text != '\n'; text++) {
         const char *escape = *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;";
         result = as_html && strchr("<>&", *text) ? talloc_strdup_append_buffer(result, escape)
                                                  : talloc_strndup_append_buffer(result, text, 1);
      }
      result = talloc_strdup_append_buffer(result, as_html ? "<br />\n" : "\n");
   }
   return talloc_strdup_append_buffer(result, as_html ? "</pre>\nThanks" : "```\nThanks");
}

static void
every_margin_and_markup_gives_the_same_tree(void **state)
{
   (void)state;
   static const struct {
      const char *text;
      bool is_whole;
   } excerpts[] = {
      {"Command: ./p\n  n  time(i)  total(B)  useful-heap(B)\n" ROW ROOT PRINTED, true},
      {ROOT PRINTED, true},
      {PRINTED, false},
      {HEAD COUNTERS RAW_ROOT RAW, true},
      {COUNTERS RAW_ROOT RAW, true},
      {RAW_ROOT RAW, true},
      {RAW, false},
   };
   static const char *const margins[] = {
      "",
      "// ",
      "# ",
      " * ",
      "+",
      "> > ",
      "%6u\t",
      "==%u== ",
      "[12:%02u] <bob> ",
      "2026-01-02T03:04:%02u.5Z ",
      "> out.txt:%u:",
   };
   for (size_t i = 0; i < ARRAY_SIZE(excerpts); i++) {
      for (size_t j = 0; j < 2 * ARRAY_SIZE(margins); j++) {
         const struct profile *profile = load_text(paste(excerpts[i].text, margins[j / 2], j % 2));
         assert_int_equal(profile->snapshot_count, 1);
         assert_int_equal(profile->peak_heap_bytes, 1000);
         assert_string_equal(describe_rows(profile, 0), ROWS);
         assert_int_equal(!profile->incomplete, excerpts[i].is_whole);
         assert_int_equal(profile->note_count, 0);
      }
   }
}

static void
a_margin_may_end_in_a_bar(void **state)
{
   (void)state;
   const struct profile *profile = load_text(paste(ROOT PRINTED, "app_1  | ", false));
   assert_string_equal(describe_rows(profile, 0), ROWS);
}

static void
an_ellipsis_makes_a_tree_partial(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {ROOT F "|  ...\n" MAIN "|\n" G, "f<int&><~<main=600 g=400"},
      {ROOT F "| ->60.00% (600B) ...\n|\n" G, "f<int&><~=600 g=400"},
      {ROOT F "[...]\n" G, "f<int&>=600 g=400"},
      {ROOT F "<snip>\n| | | ->10.00% (100B) 0x2: h (h.c:2)\n| | |\n" G,
       "f<int&><~<h=100 f<int&>=500 g=400"},
      {ROOT PRINTED "  ...\n", ROWS},
      {MAIN "|\n" G, "~<main=600 g=400"},
      {RAW_ROOT RAW_F "  ...\n    n0: 600 0x2: main (m.c:2)\n" RAW_G, "f<int&><~<main=600 g=400"},
      {RAW_ROOT RAW_F "...\n" RAW_G, "f<int&>=600 g=400"},
      {RAW_ROOT RAW_F "```\nand so on\n", "f<int&>=600 =400"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      const struct profile *profile = load_text(cases[i][0]);
      assert_string_equal(describe_rows(profile, 0), cases[i][1]);
      assert_non_null(profile->incomplete);
   }
}

static void
nodes_quoted_before_their_tree_count_once(void **state)
{
   (void)state;
   const struct profile *profile = load_text("See this:\n" F "\nin here:\n" ROW ROOT PRINTED);
   assert_int_equal(profile->snapshot_count, 1);
   assert_string_equal(describe_rows(profile, 0), ROWS);
   assert_null(profile->incomplete);
}

static void
names_the_line_and_the_cause(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {"Hi\n99.00% (1,000B) root ->60.00% (600B) f\n", "in:2: the text has lost its line ends"},
      {"snapshot=0 time=0 mem_heap_B=1 mem_stacks_B=0\n", "in:1: the text has lost its line ends"},
      {ROOT F "|A==" MAIN, "in:3: expected a node"},
      {RAW_ROOT RAW_F "here!\n" RAW_G, "in:3: expected a node"},
      {RAW_ROOT "n1: 600 0x1: f (f.c:1)\n...\nn0: 1 0x1: g (g.c:1)\n",
       "in:4: the tree has lost both"},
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
      cmocka_unit_test(every_margin_and_markup_gives_the_same_tree),
      cmocka_unit_test(a_margin_may_end_in_a_bar),
      cmocka_unit_test(an_ellipsis_makes_a_tree_partial),
      cmocka_unit_test(nodes_quoted_before_their_tree_count_once),
      cmocka_unit_test(names_the_line_and_the_cause),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
