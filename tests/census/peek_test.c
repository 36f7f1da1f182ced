/* Looking at blocks, which must neither fault nor make a page resident. */
#include "recorder/census/peek.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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

static void
only_the_pages_that_were_written_are_resident(void **state)
{
   (void)state;
   const size_t page = getpagesize();
   char *pages = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   const uintptr_t start = (uintptr_t)pages + 100;

   pages[0] = pages[2 * page] = 1;
   assert_int_equal(peek_resident_bytes(start, 3 * page), 2 * page - 100);
   pages[3 * page] = 1;
   assert_int_equal(peek_resident_bytes(start, 3 * page), 2 * page);
   munmap(pages, 4 * page);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_read_stops_at_the_end_of_the_block),
      cmocka_unit_test(only_the_pages_that_were_written_are_resident),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
