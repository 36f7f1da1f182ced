/* The real Massif files that are kept beside the source tree, with the answers in their index. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "reader/load/input.h"
#include "reader/load/load.h"
#include "support.h"

static struct profile *
load(const char *name)
{
   char *error = NULL;
   struct profile *profile =
      load_file(test_context, FORMAT(test_context, "%s/%s", MASSIF_FILES, name), &error);
   assert_string_equal(error ? error : "", "");
   return profile;
}

static void
check_books(const struct profile *profile)
{
   assert_null(profile->incomplete);
   assert_int_equal(profile->note_count, strstr(profile->path, "/heaptrack-") != NULL);
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      uint64_t bytes = 0;
      for (uint32_t j = 0; j < snapshot->row_count; j++)
         bytes += snapshot->rows[j].bytes;
      assert_int_equal(bytes, snapshot->has_rows ? snapshot->heap_bytes : 0);
   }
}

/* The start of the file's line in the index. */
static const char *
answers(const char *name)
{
   const struct profile *profile = load(name);
   check_books(profile);
   if (profile->is_xtree)
      return FORMAT(test_context, "%s\t-\t-\t-\t-\t", name);

   const char *mark = "-\t-";
   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      const struct snapshot *snapshot = &profile->snapshots[i];
      if (snapshot->marked_peak)
         mark =
            FORMAT(test_context, "%" PRIu64 "\t%" PRIu64, snapshot->index, snapshot->heap_bytes);
   }
   return FORMAT(test_context, "%s\t%" PRIu32 "\t%" PRIu64 "\t%s\t", name, profile->snapshot_count,
                 profile->peak_heap_bytes, mark);
}

static void
every_file_gives_the_answers_in_the_index(void **state)
{
   (void)state;
   struct input *index = input_open(test_context, MASSIF_FILES "/index.tsv");
   input_next(index, NULL);
   for (const char *line; (line = input_next(index, NULL));) {
      const char *got = answers(talloc_strndup(test_context, line, strcspn(line, "\t")));
      assert_string_equal(got, talloc_strndup(test_context, line, strlen(got)));
   }
   assert_true(input_line_number(index) > 20);
}

static void
the_mail_gives_all_its_nodes_and_their_sums_match(void **state)
{
   (void)state;
   const struct profile *profile = load("mesa-2014-mail.txt");
   assert_int_equal(profile->stack_count, 433);

   /* A node in the wrong place would leave a gap, and so a row, at a node with children. */
   bool *has_children = NEW_ARRAY(test_context, bool, profile->stack_count);
   for (uint32_t i = 1; i < profile->stack_count; i++)
      has_children[profile->stacks[i].base] = true;
   for (uint32_t i = 0; i < profile->snapshots[0].row_count; i++)
      assert_false(has_children[profile->snapshots[0].rows[i].stack]);
}

/* ms_print folds more than Massif does, so only the stacks that it shows in full compare. */
static void
a_report_agrees_with_its_massif_file(void **state)
{
   (void)state;
   const struct profile *file = load("kate.massif"), *report = load("kate.msprint.txt");
   assert_string_equal(file->command, report->command);
   assert_string_equal(file->time_unit, report->time_unit);

   unsigned compared = 0;
   for (uint32_t i = 0; i < file->snapshot_count; i++) {
      assert_true(file->snapshots[i].time == report->snapshots[i].time);
      assert_int_equal(file->snapshots[i].overhead_bytes, report->snapshots[i].overhead_bytes);
      const char *rows = describe_rows(file, i);
      char *shown = FORMAT(test_context, "%s", describe_rows(report, i));
      for (char *row = shown, *end; (end = strchr(row, '=')); row = end + 1) {
         bool hidden = end[-1] == '~';
         end += 1 + strspn(end + 1, "0123456789");
         bool is_last = !*end;
         *end = '\0';
         assert_true(hidden || strstr(rows, row));
         compared += !hidden;
         if (is_last)
            break;
      }
   }
   assert_true(compared > 100);
}

int
main(void)
{
   if (access(MASSIF_FILES, R_OK) != 0) {
      puts("skipped: " MASSIF_FILES " is absent");
      return 77;
   }
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_file_gives_the_answers_in_the_index),
      cmocka_unit_test(the_mail_gives_all_its_nodes_and_their_sums_match),
      cmocka_unit_test(a_report_agrees_with_its_massif_file),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
