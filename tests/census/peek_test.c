/* Reading a block never goes past its end, where the heap may end too. */
#include "recorder/census/peek.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void
a_read_stops_at_the_end_of_the_block(void **state)
{
   (void)state;
   char *block = calloc(1, 40), copy[128];

   assert_int_equal(peek_block((uintptr_t)block, 40, 8, copy, 16), 16);
   assert_int_equal(peek_block((uintptr_t)block, 40, 8, copy, sizeof(copy)), 32);
   assert_int_equal(peek_block((uintptr_t)block, 40, 48, copy, sizeof(copy)), 0);
   free(block);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(a_read_stops_at_the_end_of_the_block)};
   return cmocka_run_group_tests(tests, NULL, NULL);
}
