/* Seeded random runs, written in both notations and in the forms that mail gives them, must read
 * back as they were made. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

#define SEEDS 200
#define MAX_SNAPSHOTS 4
#define MAX_CHILDREN 3
#define MAX_DEPTH 9
#define ROOT_LABEL "(heap allocation functions) malloc/new/new[], --alloc-fns, etc."

struct node {
   const char *function, *label;
   uint64_t bytes, own_bytes;
   struct node *children[MAX_CHILDREN];
   unsigned child_count;
};

struct run {
   struct node *trees[MAX_SNAPSHOTS];
   bool detailed[MAX_SNAPSHOTS];
   unsigned count, peak;
};

static unsigned short random_state[3];

static unsigned
below(unsigned limit)
{
   return (unsigned)nrand48(random_state) % limit;
}

static struct node *
make_node(unsigned depth)
{
   static const char *const functions[] = {
      "main",
      "(below main)",
      "operator|(a, b)",
      "ptr::operator->() const",
      "run::{lambda(int)#1}::operator()(int) const",
      "(anonymous namespace)::add(char const*, int) [clone .isra.6]",
      "std::vector<std::pair<int, int>, std::allocator<std::pair<int, int> > >::grow()",
   };
   struct node *node = NEW(test_context, struct node);
   node->function = functions[below(ARRAY_SIZE(functions))];
   node->label = FORMAT(node, below(2) ? "0x%X: %s (a.cpp:7)" : "0x%X: %s (in /lib/a.so)",
                        below(99), node->function);
   if (depth < MAX_DEPTH)
      node->child_count = depth == 0 || below(2) ? 1 : below(MAX_CHILDREN + 1);
   if (!node->child_count && below(3) == 0) {
      node->function = "~";
      node->label = "in 2+ places, all below ms_print's threshold (01.00%)";
   }
   if (!node->child_count || below(8) == 0)
      node->bytes = node->own_bytes = (uint64_t)(1 + below(999)) << below(30);
   for (unsigned i = 0; i < node->child_count; i++) {
      node->children[i] = make_node(depth + 1);
      node->bytes += node->children[i]->bytes;
   }
   return node;
}

static struct run
make_run(unsigned seed)
{
   memcpy(random_state, (unsigned short[]){0x330e, (unsigned short)seed, 0}, sizeof(random_state));
   struct run run = {.count = 1 + below(MAX_SNAPSHOTS)};
   run.peak = below(run.count);
   for (unsigned i = 0; i < run.count; i++) {
      run.trees[i] = make_node(0);
      run.trees[i]->label = ROOT_LABEL;
      run.detailed[i] = i == run.peak || below(2);
   }
   return run;
}

#define ADD(text, ...) (*(text) = talloc_asprintf_append_buffer(*(text), __VA_ARGS__))

static void
write_massif_node(char **text, const struct node *node, int depth)
{
   ADD(text, "%*sn%u: %" PRIu64 " %s\n", depth, "", node->child_count, node->bytes, node->label);
   for (unsigned i = 0; i < node->child_count; i++)
      write_massif_node(text, node->children[i], depth + 1);
}

static char *
write_massif(const struct run *run)
{
   char *text = FORMAT(test_context, "desc: (none)\ncmd: ./p\ntime_unit: B\n");
   for (unsigned i = 0; i < run->count; i++) {
      ADD(&text, "#-----------\nsnapshot=%u\n#-----------\ntime=%u\nmem_heap_B=%" PRIu64 "\n", i, i,
          run->trees[i]->bytes);
      ADD(&text, "mem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree=%s\n",
          i == run->peak     ? "peak"
          : run->detailed[i] ? "detailed"
                             : "empty");
      if (run->detailed[i])
         write_massif_node(&text, run->trees[i], 0);
   }
   return text;
}

static const char *
with_commas(uint64_t value)
{
   return value < 1000
             ? FORMAT(test_context, "%" PRIu64, value)
             : FORMAT(test_context, "%s,%03u", with_commas(value / 1000), (unsigned)(value % 1000));
}

static void
write_report_node(char **text, const struct node *node, const char *start, const char *prefix)
{
   ADD(text, "%s12.50%% (%sB) %s\n", start, with_commas(node->bytes), node->label);
   for (unsigned i = 0; i < node->child_count; i++)
      write_report_node(text, node->children[i], FORMAT(node, "%s->", prefix),
                        FORMAT(node, "%s%s", prefix, i + 1 < node->child_count ? "| " : "  "));
   if (!node->child_count)
      ADD(text, "%s\n", prefix);
}

static char *
write_report(const struct run *run)
{
   char *text =
      FORMAT(test_context, "Command:    ./p\n\nNumber of snapshots: %u\n Detailed snapshots: [",
             run->count);
   const char *comma = "";
   for (unsigned i = 0; i < run->count; i++) {
      if (run->detailed[i])
         ADD(&text, "%s%u%s", comma, i, i == run->peak ? " (peak)" : "");
      comma = run->detailed[i] ? ", " : comma;
   }
   ADD(&text, "]\n\n----------\n  n  time(B)  total(B)  useful-heap(B)\n----------\n");
   for (unsigned i = 0; i < run->count; i++) {
      uint64_t bytes = run->trees[i]->bytes;
      ADD(&text, "%3u %14u %16s %16s %13u %12u\n", i, i, with_commas(bytes + 8), with_commas(bytes),
          8, 0);
      if (run->detailed[i])
         write_report_node(&text, run->trees[i], "", "");
   }
   return text;
}

enum mail_form {
   MAIL_COLLAPSED = 1,
   MAIL_NO_BREAK_SPACES = 2,
   MAIL_WRAPPED = 4,
   MAIL_QUOTED = 8,
   MAIL_DOUBLE_SPACED = 16,
   MAIL_FORMS = 32,
};

static char *
mail(const char *text, unsigned form)
{
   const char *quote = form & MAIL_QUOTED ? "> > " : "";
   char *result = FORMAT(test_context, "Subject: memory\n\ncmd: line follows\n%s", quote);
   size_t column = 0;
   for (const char *at = text; *at; at++) {
      bool wraps = (form & MAIL_WRAPPED) && *at == ' ' && column + 1 + strcspn(at + 1, " \n") > 72;
      if (*at == '\n' || wraps) {
         ADD(&result, "%s\r\n%s", !wraps && (form & MAIL_DOUBLE_SPACED) ? "\r\n" : "", quote);
         column = 0;
      } else if (*at != ' ' || at[1] != ' ' || !(form & MAIL_COLLAPSED)) {
         bool no_break = *at == ' ' && (form & MAIL_NO_BREAK_SPACES) && below(2);
         result = talloc_strndup_append_buffer(result, no_break ? "\xc2\xa0" : at, 1 + no_break);
         column++;
      }
   }
   return ADD(&result, "\n-- \nA reader\n");
}

static void
expect_rows(char **text, const struct node *node, const char *stack)
{
   for (unsigned i = 0; i < node->child_count; i++)
      expect_rows(text, node->children[i],
                  FORMAT(node, "%s%s%s", stack, *stack ? "<" : "", node->children[i]->function));
   if (node->own_bytes)
      ADD(text, "%s%s=%" PRIu64, **text ? " " : "", stack, node->own_bytes);
}

static void
check_snapshot(const struct run *run, const struct profile *profile, unsigned i)
{
   char *rows = FORMAT(test_context, "%s", "");
   if (run->detailed[i])
      expect_rows(&rows, run->trees[i], "");
   assert_string_equal(describe_rows(profile, i), rows);
   assert_int_equal(profile->snapshots[i].heap_bytes, run->trees[i]->bytes);
   assert_int_equal(profile->snapshots[i].overhead_bytes, 8);
   assert_int_equal(profile->snapshots[i].marked_peak, i == run->peak);
}

static void
check_run(const struct run *run, const char *text)
{
   const struct profile *profile = load_text(text);
   assert_null(profile->incomplete);
   assert_int_equal(profile->note_count, 0);
   assert_string_equal(profile->command, "./p");
   assert_string_equal(profile->time_unit, "B");
   assert_int_equal(profile->snapshot_count, run->count);
   for (unsigned i = 0; i < run->count; i++)
      check_snapshot(run, profile, i);
}

static void
both_notations_read_back(void **state)
{
   (void)state;
   for (unsigned seed = 0; seed < SEEDS; seed++) {
      struct run run = make_run(seed);
      check_run(&run, write_massif(&run));
      check_run(&run, write_report(&run));
      check_run(&run, mail(write_report(&run), seed % MAIL_FORMS));
      talloc_free_children(test_context);
   }
}

/* Only the last snapshot may differ from the original, and only in a profile marked as partial. A
 * report can also lose the outer end of its very last stack unseen, if it is cut at a line's end.
 */
static void
check_cut(const struct run *run, const char *text, size_t length, bool is_report)
{
   const char *error;
   const struct profile *profile = try_load(text, length, &error);
   assert_true(profile || length < 400);
   if (!profile)
      return;

   assert_in_range(profile->snapshot_count, 1, run->count);
   if (!profile->incomplete && is_report)
      assert_int_equal(profile->snapshot_count, run->count);
   for (unsigned i = 0; i < run->count && i < profile->snapshot_count; i++) {
      assert_int_equal(profile->snapshots[i].heap_bytes, run->trees[i]->bytes);
      if (i + 1 < profile->snapshot_count || (!profile->incomplete && !is_report))
         check_snapshot(run, profile, i);
   }
}

static void
a_cut_file_gives_what_it_has(void **state)
{
   (void)state;
   for (unsigned seed = 0; seed < SEEDS; seed++) {
      struct run run = make_run(seed);
      const char *file = write_massif(&run), *report = write_report(&run);
      for (int i = 0; i < 10; i++) {
         check_cut(&run, file, below((unsigned)strlen(file)), false);
         check_cut(&run, report, below((unsigned)strlen(report)), true);
      }
      talloc_free_children(test_context);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(both_notations_read_back),
      cmocka_unit_test(a_cut_file_gives_what_it_has),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
