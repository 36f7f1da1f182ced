#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string.h>

#include "memory_input.h"
#include "reader/load/load.h"
#include "support.h"

static const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ,
                              ARCHIVE_FILTER_ZSTD};

static char *
compress(int filter, const char *text, size_t *size)
{
   size_t capacity = strlen(text) + 1024;
   char *data = NEW_ARRAY(test_context, char, capacity);
   struct archive *archive = archive_write_new();
   struct archive_entry *entry = archive_entry_new();
   archive_entry_set_filetype(entry, AE_IFREG);
   assert_int_equal(archive_write_add_filter(archive, filter), ARCHIVE_OK);
   archive_write_set_filter_option(archive, NULL, "compression-level", "1");
   archive_write_set_format_raw(archive);
   archive_write_open_memory(archive, data, capacity, size);
   archive_write_header(archive, entry);
   assert_int_equal(archive_write_data(archive, text, strlen(text)), strlen(text));
   archive_write_free(archive);
   archive_entry_free(entry);
   return data;
}

static struct input *
open_text(const char *text)
{
   return input_open_memory(test_context, "in", text, strlen(text));
}

static char *
numbered_lines(unsigned count)
{
   char *text = NEW_ARRAY(test_context, char, count * 8 + 1), *at = text;
   for (unsigned i = 0; i < count; i++)
      at += sprintf(at, "%u\n", i);
   return text;
}

/* Reads to the end, and returns how many whole lines there were. */
static unsigned
check_numbered_lines(struct input *input)
{
   unsigned count = 0;
   for (const char *line; (line = input_next(input, NULL)) && !input_line_is_torn(input); count++) {
      char expected[16];
      sprintf(expected, "%u", count);
      assert_string_equal(line, expected);
   }
   assert_null(input_error(input));
   return count;
}

static void
hides_crlf_and_a_byte_order_mark(void **state)
{
   (void)state;
   struct input *input = open_text("\xef\xbb\xbfone\r\n\r\nlast");
   size_t length;
   assert_string_equal(input_next(input, &length), "one");
   assert_int_equal(length, 3);
   assert_string_equal(input_next(input, NULL), "");
   assert_false(input_line_is_torn(input));
   assert_string_equal(input_next(input, NULL), "last");
   assert_true(input_line_is_torn(input));
   assert_null(input_next(input, NULL));
   assert_null(input_error(input));
}

static void
gives_an_unread_line_again(void **state)
{
   (void)state;
   struct input *input = open_text("one\ntwo\n");
   input_next(input, NULL);
   input_next(input, NULL);
   input_unread(input);
   assert_int_equal(input_line_number(input), 1);
   assert_string_equal(input_next(input, NULL), "two");
   input_fail(input, "first");
   input_fail(input, "second");
   assert_string_equal(input_error(input), "in:2: first");
}

static void
reads_compressed_files_whole_or_cut(void **state)
{
   (void)state;
   const char *text = numbered_lines(100000);
   for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
      size_t size;
      const char *data = compress(filters[i], text, &size);
      struct input *whole = input_open_memory(test_context, "in", data, size);
      assert_int_equal(check_numbered_lines(whole), 100000);
      assert_null(input_cut_reason(whole));

      struct input *cut = input_open_memory(test_context, "in", data, size * 3 / 4);
      assert_in_range(check_numbered_lines(cut), 10000, 99999);
      assert_non_null(input_cut_reason(cut));

      struct input *stump = input_open_memory(test_context, "in", data, 20);
      assert_null(input_next(stump, NULL));
      assert_non_null(strstr(input_error(stump), "in: cannot decompress: "));
   }
}

static void
refuses_past_its_limits(void **state)
{
   (void)state;
   size_t size = 3 << 20;
   char *text = NEW_ARRAY(test_context, char, size + 1);
   memset(text, 'x', size);
   text[1] = '\n';

   struct input *input = open_text(text);
   input_next(input, NULL);
   assert_int_equal(strlen(input_next(input, NULL)), size - 2);

   input = open_text(text);
   input_limit(input, 1 << 20, INPUT_MAX_BYTES);
   input_next(input, NULL);
   assert_null(input_next(input, NULL));
   assert_string_equal(input_error(input), "in:2: the line is longer than the limit of 1 MiB");

   const char *data = compress(ARCHIVE_FILTER_GZIP, text, &size);
   input = input_open_memory(test_context, "in", data, size);
   input_limit(input, INPUT_MAX_LINE_BYTES, 2 << 20);
   input_next(input, NULL);
   assert_null(input_next(input, NULL));
   assert_string_equal(input_error(input), "in: larger than the limit of 2 MiB, uncompressed");
}

static void
names_what_is_no_profile(void **state)
{
   (void)state;
   char *error;
   assert_null(load_file(test_context, "/no/such/file", &error));
   assert_string_equal(error, "/no/such/file: No such file or directory");
   assert_null(load_file(test_context, "/", &error));
   assert_string_equal(error, "/: Is a directory");

   const char *cause;
   assert_null(try_load("\xff\xfe"
                        "d\0e\0",
                        6, &cause));
   assert_non_null(strstr(cause, "in:1: a NUL byte"));
   assert_string_equal(load_error(""), "in: the file is empty");
   assert_non_null(strstr(load_error("desc: a\rcmd: b\r"), "in: lines end in CR alone"));
   assert_non_null(strstr(load_error("JOB \"./a.out\"\n"), "before Valgrind 3.3"));
   assert_non_null(strstr(load_error("Dear all,\n\nno.\n"), "in:3: no irmem profile"));
   assert_non_null(strstr(load_error(numbered_lines(100010)), "in:100000: no irmem profile"));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(hides_crlf_and_a_byte_order_mark),
      cmocka_unit_test(gives_an_unread_line_again),
      cmocka_unit_test(reads_compressed_files_whole_or_cut),
      cmocka_unit_test(refuses_past_its_limits),
      cmocka_unit_test(names_what_is_no_profile),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
