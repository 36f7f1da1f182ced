/* The recorder writes numbers as printf does. */
#include "runtime/json.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static char written[256];

void
output_append(struct output *output, const void *bytes, size_t size)
{
   (void)output;
   snprintf(written, sizeof(written), "%.*s", (int)size, (const char *)bytes);
}

static void
expect_number(int64_t number)
{
   char expected[sizeof(written)];

   json_begin_record(NULL, "test");
   json_number("one", number);
   json_open("rows", '[');
   JSON_ROW(number, 7);
   JSON_ROW(number);
   json_close(']');
   json_end_record();
   json_flush();
   snprintf(expected, sizeof(expected),
            "{\"record\":\"test\",\"one\":%" PRId64 ",\"rows\":[[%" PRId64 ",7],[%" PRId64 "]]}\n",
            number, number, number);
   assert_string_equal(written, expected);
}

/* The upper and lower four digits are worked out apart. */
static void
every_half_of_eight_digits(void **state)
{
   (void)state;
   for (int64_t half = 0; half < 10000; half++) {
      expect_number(half);
      expect_number(half * 10000);
      expect_number(half * 10000 + 9999);
      expect_number(99990000 + half);
   }
}

static void
every_length_and_sign(void **state)
{
   (void)state;
   for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
      expect_number(power * 10 - 1);
      expect_number(power * 10);
      expect_number(-power);
   }
   expect_number(INT64_MAX);
   expect_number(INT64_MIN);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_half_of_eight_digits),
      cmocka_unit_test(every_length_and_sign),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
