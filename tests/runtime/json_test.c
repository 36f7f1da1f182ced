/* The recorder writes numbers as printf does. */
#include "shared/base/json.h"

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

void
output_close(struct output *output)
{
   (void)output;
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

static void
every_length_and_sign(void **state)
{
   (void)state;
   for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
      expect_number(power * 10 - 1);
      expect_number(power * 10);
      expect_number(-power);
   }
   expect_number(0);
   expect_number(INT64_MAX);
   expect_number(INT64_MIN);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_length_and_sign),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
