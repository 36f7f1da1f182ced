/* Built twice, for the new API and with RALLOC_OLD_LINEAR_API, against the same library. */
#include "fake_recorder.h"

#include <limits.h>
#include <ralloc.h>
#include <string.h>

#ifdef RALLOC_OLD_LINEAR_API
#define PREFIX 8
#define create(ctx) linear_alloc_parent(ctx, 0)
#define destroy linear_free_parent
#define steal ralloc_steal_linear_parent
#define parent_of ralloc_parent_of_linear_parent
#else
#define PREFIX 0
#define create linear_context
#define destroy linear_free_context
#define steal ralloc_steal_linear_context
#define parent_of ralloc_parent_of_linear_context
#endif

#define HEADER IRMEM_HOOK_HEADER_SIZE

static void
objects_follow_one_another(void **state)
{
   linear_ctx *lin = create(*state);
   char *first = linear_alloc_child(lin, 1), *second = linear_alloc_child(lin, 0);
   assert_int_equal((uintptr_t)first % 8, 0);
   assert_ptr_equal(second, first + 8 + PREFIX);
   assert_ptr_equal(linear_alloc_child(lin, 8), second + PREFIX);
}

static void
a_large_object_leaves_the_buffer_in_use(void **state)
{
   linear_ctx *lin = create(*state);
   char *before = linear_alloc_child(lin, 8);
   double *large = linear_zalloc_array(lin, double, 1000);
   assert_true(large[0] == 0 && large[999] == 0);
   assert_recorded_as(large, "double");
   assert_ptr_equal(linear_alloc_child(lin, 8), before + 8 + PREFIX);
}

static void
buffers_are_as_large_as_mesas(void **state)
{
   if (sizeof(void *) != 8)
      skip();
   linear_ctx *lin = create(*state);
   linear_alloc_child(lin, 2048 - 2 * PREFIX);
   assert_int_equal(ralloc_total_size(*state) - HEADER, 2128);
   linear_alloc_child(lin, 1);
   assert_int_equal(ralloc_total_size(*state) - HEADER, 2128 + 2096);
}

static void
every_buffer_moves_and_goes_with_its_context(void **state)
{
   void *from = ralloc_context(*state), *to = ralloc_context(*state);
   linear_ctx *lin = create(from);
   char *last = NULL;
   for (unsigned size = 1; size < 5000; size += 100)
      last = linear_zalloc_child(lin, size);
   assert_ptr_equal(parent_of(lin), from);

   steal(to, lin);
   assert_int_equal(ralloc_total_size(from), HEADER);
   ralloc_free(from);
   assert_ptr_equal(parent_of(lin), to);
   assert_int_equal(*last, 0);

   destroy(lin);
   assert_int_equal(ralloc_total_size(to), HEADER);
}

static void
each_object_has_its_own_type(void **state)
{
   linear_ctx *lin = create(*state);
   for (int i = 0; i < 200; i++) {
      assert_recorded_as(linear_alloc(lin, short), "short");
      assert_recorded_as(linear_zalloc(lin, long), "long");
      assert_recorded_as(linear_alloc_array(lin, int, 5), "int");
      assert_recorded_as(linear_strdup(lin, "x"), "string");
      assert_recorded_as(linear_alloc_child(lin, 3), NULL);
   }
}

static void
strings_grow_by_copying(void **state)
{
   linear_ctx *lin = create(*state);
   char *first = linear_asprintf(lin, "v%d", 1), *str = first;
   assert_true(linear_strcat(lin, &str, " = "));
   assert_true(linear_asprintf_append(lin, &str, "%3000s", first));
   assert_int_equal(strlen(str), 3005);

   size_t start = 5;
   assert_true(linear_asprintf_rewrite_tail(lin, &str, &start, "%d;", 42));
   assert_string_equal(str, "v1 = 42;");
   assert_int_equal(start, 8);
   assert_string_equal(first, "v1");

   str = NULL;
   assert_false(linear_strcat(lin, &str, "x"));
   assert_true(linear_asprintf_rewrite_tail(lin, &str, &start, "new"));
   assert_string_equal(str, "new");
   assert_int_equal(start, 3);
   assert_null(linear_strdup(lin, NULL));
}

static void
null_handles_and_overflow_give_null(void **state)
{
   destroy(NULL);
   steal(*state, NULL);
   assert_null(parent_of(NULL));
   assert_null(linear_alloc_child(NULL, 8));
   assert_null(linear_strdup(NULL, "x"));
   assert_null(linear_alloc_array(create(*state), long, SIZE_MAX / sizeof(long) + 1));
   assert_null(linear_zalloc_array(create(*state), char, SIZE_MAX - 3));
}

#ifdef RALLOC_OLD_LINEAR_API

static void
the_handle_is_the_first_object(void **state)
{
   static const char zeroes[5000];
   for (unsigned size = 2030; size <= sizeof(zeroes); size += size < 2060 ? 1 : 980) {
      char *parent = linear_zalloc_parent(*state, size);
      assert_memory_equal(parent, zeroes, size);
      memset(parent, 0xff, size);
      assert_string_equal(linear_strdup(parent, "child"), "child");
      assert_ptr_equal(parent_of(parent), *state);
   }
   assert_null(linear_alloc_parent(NULL, 8));
   assert_null(linear_alloc_parent(*state, UINT_MAX));
}

static void
realloc_copies_the_smaller_size(void **state)
{
   void *parent = create(*state);
   char *small = memcpy(linear_realloc(parent, NULL, 12), "hello world", 12);
   char *large = linear_realloc(parent, small, 9000);
   assert_string_equal(large, "hello world");

   char *cut = linear_realloc(parent, large, 2);
   assert_memory_equal(cut, "he", 2);
   assert_string_equal(small, "hello world");
}

#else

static void
options_round_the_buffer_size_up(void **state)
{
   const unsigned asked[] = {0, 1, 2049, 8192}, given[] = {2048, 2048, 4096, 8192};
   for (int i = 0; i < 4; i++) {
      linear_ctx *lin = linear_context_with_opts(*state, &(linear_opts){asked[i]});
      const size_t empty = ralloc_total_size(lin);
      linear_alloc_child(lin, given[i]);
      assert_int_equal(ralloc_total_size(lin), empty);
      linear_alloc_child(lin, 1);
      assert_int_equal(ralloc_total_size(lin), empty + HEADER + given[i]);
   }
   assert_null(linear_context_with_opts(*state, &(linear_opts){UINT_MAX}));
}

static void
a_context_can_be_a_root(void **state)
{
   linear_ctx *lin = linear_context(NULL);
   assert_null(parent_of(lin));
   steal(*state, lin);
   assert_memory_equal(linear_memdup(lin, "a\0b", 3), "a\0b", 3);
   assert_memory_equal(linear_zalloc_child_array(lin, 2, 2), "\0\0\0", 4);
   assert_null(linear_alloc_child_array(lin, SIZE_MAX / 2 + 1, 2));
}

#endif

int
main(void)
{
   struct CMUnitTest tests[] = {
      TEST_WITH_ROOT(objects_follow_one_another),
      TEST_WITH_ROOT(a_large_object_leaves_the_buffer_in_use),
      TEST_WITH_ROOT(buffers_are_as_large_as_mesas),
      TEST_WITH_ROOT(every_buffer_moves_and_goes_with_its_context),
      TEST_WITH_ROOT(each_object_has_its_own_type),
      TEST_WITH_ROOT(strings_grow_by_copying),
      TEST_WITH_ROOT(null_handles_and_overflow_give_null),
#ifdef RALLOC_OLD_LINEAR_API
      TEST_WITH_ROOT(the_handle_is_the_first_object),
      TEST_WITH_ROOT(realloc_copies_the_smaller_size),
#else
      TEST_WITH_ROOT(options_round_the_buffer_size_up),
      TEST_WITH_ROOT(a_context_can_be_a_root),
#endif
   };
   return RUN_OFF_AND_ON(tests);
}
