#include <string.h>

#include "reader/load/massif/label.h"
#include "support.h"

#define HEADER "desc: (none)\ncmd: ./p\ntime_unit: i\n"
#define COUNTERS(heap) "time=5\nmem_heap_B=" #heap "\nmem_heap_extra_B=8\nmem_stacks_B=2\n"
#define SNAPSHOT(heap, kind)                                                                       \
   "#-----------\nsnapshot=0\n#-----------\n" COUNTERS(heap) "heap_tree=" kind "\n"
#define ROOT " (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"

/* The tree's root is on line 12. */
#define TREE(heap, nodes) HEADER SNAPSHOT(heap, "peak") nodes

static void
takes_labels_apart(void **state)
{
   (void)state;
   static const struct {
      const char *label, *function, *file, *module;
      uint32_t line;
      uint64_t address;
   } cases[] = {
      {"0x8F4FE28: ralloc_size (ralloc.c:113)", "ralloc_size", "ralloc.c", "", 113, 0x8f4fe28},
      {"0x1: f(int (*)(int)) [clone .isra.6] (a (1).h:7)", "f(int (*)(int)) [clone .isra.6]",
       "a (1).h", "", 7, 1},
      {"0x1: main::{lambda()#1}::operator()() (in /a b/p)", "main::{lambda()#1}::operator()()", "",
       "/a b/p", 0, 1},
      {"0x2: ??? (in /lib/libc.so.6)", "", "", "/lib/libc.so.6", 0, 2},
      {"0x2: (within /lib/libc.so.6)", "", "", "/lib/libc.so.6", 0, 2},
      {"0x2: ??? (in ??\?)", "", "", "", 0, 2},
      {"0xFFFFFFFFFFFFFFFF: ???", "", "", "", 0, UINT64_MAX},
      {"0x3: (below main) (libc-start.c:308)", "(below main)", "libc-start.c", "", 308, 3},
      {"0x3: (below main)", "(below main)", "", "", 0, 3},
      {"0x........: main (basic.c:14)", "main", "basic.c", "", 14, 0},
      {"0x7fab: g() (/usr/lib/libg.so)", "g()", "", "/usr/lib/libg.so", 0, 0x7fab},
      {"0x4: cut<std::pair<int, ...", "cut<std::pair<int, ...", "", "", 0, 4},
      {"0x6: nak::run::h0123456789abcdef (a.rs:1)", "nak::run", "a.rs", "", 1, 6},
      {"0x6: _$LT$r..Shader$u20$as$u20$r..Pass$GT$::run::h64ad27033b293f2a (a.rs:1)",
       "<r::Shader as r::Pass>::run", "a.rs", "", 1, 6},
      {"0x6: _ZN3nak3run17h64ad27033b293f2aE (a.rs:1)", "nak::run", "a.rs", "", 1, 6},
      {"0x6: _RNvMNtCs6GmmlP4bgsG_1r3optNtNtB4_2ir6Shader7opt_dce (a.rs:1)",
       "<r::ir::Shader>::opt_dce", "a.rs", "", 1, 6},
      {"free text (in brackets", "free text (in brackets", "", "", 0, 0},
      {"0x5: bell\a\xff (x.c:1)", "bell??", "x.c", "", 1, 5},
   };
   struct profile *profile = profile_create(test_context, "in");
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      uint32_t id = massif_label_add_frame(profile, cases[i].label);
      const struct frame *frame = &profile->frames[id];
      struct place place =
         frame->places ? *frame->places : (struct place){.function = "", .file = ""};
      assert_string_equal(place.function, cases[i].function);
      assert_string_equal(place.file, cases[i].file);
      assert_string_equal(profile->modules[frame->module].path, cases[i].module);
      assert_int_equal(place.line, cases[i].line);
      assert_int_equal(frame->offset, cases[i].address);
   }
}

static void
gives_a_gap_to_the_parent_and_counts_hidden_bytes(void **state)
{
   (void)state;
   struct profile *profile = load_text(
      TREE(100, "n3: 100" ROOT " n0: 50 in 3 places, all below massif's threshold (01.00%)\n"
                " n2: 40 0x1: f (f.c:1)\n"
                "  n0: 25 0x2: g (g.c:2)\n"
                "  n0: 5 in 1 place, below massif's threshold (1)\n"
                " n0: 0 0x3: h (h.c:3)\n"));
   assert_string_equal(describe_rows(profile, 0), "~=50 f<g=25 f<~=5 f=10 =10");
   assert_int_equal(snapshot_bytes_with(profile, profile->snapshots, FRAME_BELOW_THRESHOLD), 55);
   assert_int_equal(profile->snapshots[0].overhead_bytes, 8);
   assert_int_equal(profile->snapshots[0].stack_bytes, 2);
   assert_true(profile->snapshots[0].marked_peak);
   assert_null(profile->incomplete);
   assert_int_equal(profile->note_count, 0);
}

static void
accepts_what_ms_print_accepts(void **state)
{
   (void)state;
   struct profile *profile =
      load_text("# a comment\ndesc:--a\ndesc: --b=#\ncmd: ./p a\nb c\ntime_unit: s\n\nsnapshot=7\n"
                "time=0.25\nmem_heap_B=30\nmem_heap_extra_B=-8\nmem_stacks_B=18446744073709551608\n"
                "heap_tree=detailed\nn2: 30 any root\n# another\nn0: 20\nn0: 10 0x1: f (f.c:1)");
   assert_string_equal(profile->command, "./p a b c");
   assert_string_equal(profile->time_unit, "s");
   assert_int_equal(profile->snapshots[0].index, 7);
   assert_true(profile->snapshots[0].time == 0.25);
   assert_int_equal(profile->snapshots[0].overhead_bytes + profile->snapshots[0].stack_bytes, 0);
   assert_string_equal(profile->notes[0], "Negative sizes were read as 0, first on line 11.");
   assert_string_equal(describe_rows(profile, 0), "=20 f=10");
   assert_null(profile->incomplete);
}

static void
makes_sums_match_and_says_so(void **state)
{
   (void)state;
   struct profile *profile = load_text(TREE(100, "n2: 100" ROOT " n0: 70 f\n n0: 70 g\n"));
   assert_string_equal(describe_rows(profile, 0), "f=70 g=30");
   assert_non_null(strstr(profile->notes[0], "sums do not match, first on line 14"));
}

static void
tells_pages_and_metrics(void **state)
{
   (void)state;
   assert_string_equal(load_text(TREE(1, "n0: 1" ROOT))->scope, "heap");
   assert_string_equal(load_text(TREE(1, "n0: 1 (page allocation syscalls) mmap\n"))->scope,
                       "pages");
   assert_string_equal(load_text("desc: --pages-as-heap=yes\n" SNAPSHOT(1, "empty"))->scope,
                       "pages");

   struct profile *profile = load_text(TREE(9, "n0: 9 curB : currently allocated Bytes\n") SNAPSHOT(
      3, "detailed") "n0: 3 totBk : total allocated Blocks\n");
   assert_true(profile->is_xtree);
   assert_int_equal(profile->peak_heap_bytes, 0);
   assert_string_equal(profile->snapshots[0].label, "curB");
   assert_false(profile->snapshots[0].counts_blocks);
   assert_true(profile->snapshots[1].counts_blocks);
}

static void
parts_lines_that_lost_their_newline(void **state)
{
   (void)state;
   struct profile *profile = load_text(FORMAT(
      test_context,
      TREE(9, "n1: 9" ROOT " n1: 9 0x1: %01011d  n0: 9 0x2: %01010d") SNAPSHOT(4, "empty"), 1, 2));
   assert_string_equal(describe_rows(profile, 0), FORMAT(test_context, "%01011d<%01010d=9", 1, 2));
   assert_int_equal(profile->snapshot_count, 2);
}

static void
keeps_what_a_cut_file_has(void **state)
{
   (void)state;
   struct profile *profile = load_text(TREE(100, "n2: 100" ROOT " n0: 60 0x1: f (f.c:1)\n n0: 4"));
   assert_string_equal(describe_rows(profile, 0), "f=60 =40");
   assert_string_equal(profile->incomplete, "the file is cut off at line 14");
   assert_string_equal(load_error(HEADER "snapshot=0\ntime=1\nmem_heap_B=12"),
                       "in: no snapshot: the file is cut off at line 6");
}

static void
names_the_line_and_the_cause(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {HEADER, "in:3: the file ends before its first snapshot"},
      {HEADER "snapshot=0\nmem_heap_B=1\n", "in:5: expected a line that starts with \"time=\""},
      {HEADER SNAPSHOT(1x, "empty"), "in:8: \"mem_heap_B=\" needs a number"},
      {HEADER SNAPSHOT(18446744073709551616, "empty"), "in:8: \"mem_heap_B=\" needs a number"},
      {HEADER SNAPSHOT(1, "full"), "in:11: heap_tree is not empty, detailed or peak"},
      {HEADER SNAPSHOT(1, "empty") "snapshut=1\ntime=5\n",
       "in:12: expected a line that starts with"},
      {HEADER SNAPSHOT(1, "empty") HEADER, "in:12: a second Massif file starts here"},
      {TREE(2, "n1: 2" ROOT " n0: 1 f\n n0: 1 g\n"), "in:14: a node outside any tree"},
      {TREE(2, "n2: 2" ROOT " n0: 1 f\n") SNAPSHOT(1, "empty"),
       "in:15: the tree above lacks nodes"},
      {TREE(2, "n1: 2" ROOT " n0: 1x f\n"), "in:13: expected a node"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      const char *start =
         talloc_strndup(test_context, load_error(cases[i][0]), strlen(cases[i][1]));
      assert_string_equal(start, cases[i][1]);
   }
}

static void
refuses_past_the_depth_limit(void **state)
{
   (void)state;
   char *text = FORMAT(test_context, "%s", TREE(1, "n1: 1" ROOT));
   for (int i = 1; i < PROFILE_MAX_DEPTH; i++)
      text = talloc_strdup_append_buffer(text, "n1: 1 f\n");

   struct profile *profile = load_text(FORMAT(test_context, "%sn0: 1 g\n", text));
   assert_int_equal(profile->stacks[profile->snapshots[0].rows[0].stack].depth, PROFILE_MAX_DEPTH);
   assert_string_equal(load_error(FORMAT(test_context, "%sn1: 1 g\nn0: 1 h\n", text)),
                       "in:4109: the tree is deeper than the limit of 4096 frames");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_labels_apart),
      cmocka_unit_test(gives_a_gap_to_the_parent_and_counts_hidden_bytes),
      cmocka_unit_test(accepts_what_ms_print_accepts),
      cmocka_unit_test(makes_sums_match_and_says_so),
      cmocka_unit_test(tells_pages_and_metrics),
      cmocka_unit_test(parts_lines_that_lost_their_newline),
      cmocka_unit_test(keeps_what_a_cut_file_has),
      cmocka_unit_test(names_the_line_and_the_cause),
      cmocka_unit_test(refuses_past_the_depth_limit),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
