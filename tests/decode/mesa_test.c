/* Mesa's utilities and its version. */
#include "heap.h"

static void
a_hash_table_and_a_string_are_known_by_their_shape(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *table = heap_ralloc(NULL, 10), *entries = heap_ralloc(table, 3 * 13);
   char *text = (char *)heap_ralloc(table, 16 / WORD);
   table[0] = (uintptr_t)entries;
   memcpy(&table[4], (uint32_t[]){13, 11}, 8);
   entries[0] = entries[1] = entries[2] = 1;
   memcpy(text, "a string", sizeof("a string"));

   heap_decode();
   assert_string_equal(heap_type(table), "hash_table");
   assert_string_equal(heap_type(entries), "hash_entry");
   assert_string_equal(heap_type(text), "string");
}

static void
a_version_keeps_what_says_that_it_is_no_release(void **state)
{
   static const char *const cases[][3] = {
      {"4.5 (Core Profile) Mesa 24.1.0-devel (git-9820c4b12f)", "Mesa 24.1.0-devel", "9820c4b12f"},
      {"OpenGL ES 3.2 Mesa 25.0.0-rc2", "Mesa 25.0.0-rc2", ""},
      {"4.6 Mesa 24.2.8-1ubuntu1~24.04.1", "Mesa 24.2.8", ""},
      {"4.6 Mesa unknown", "", ""},
   };

   for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
      heap_begin_module();
      memcpy(heap_malloc(100), cases[i][0], strlen(cases[i][0]) + 1);
      const struct graph *graph = heap_decode();
      assert_string_equal(graph->compiler, cases[i][1]);
      assert_string_equal(graph->compiler_commit, cases[i][2]);
      heap_end(state);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(a_hash_table_and_a_string_are_known_by_their_shape, heap_end),
      cmocka_unit_test(a_version_keeps_what_says_that_it_is_no_release),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
