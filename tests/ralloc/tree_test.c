/* What the seeded model test cannot reach: limits, re-entry and the figures. */
#include "fake_recorder.h"

#include <ralloc.h>
#include <stdlib.h>
#include <string.h>

#define HEADER IRMEM_HOOK_HEADER_SIZE

struct pair {
   int left, right;
};

static char destroyed[16];

static void
note_destroyed(void *ptr)
{
   strncat(destroyed, ptr, 1);
}

static char *
letter(void *ctx, const char *name, void (*destructor)(void *))
{
   char *block = ralloc_strdup(ctx, name);
   ralloc_set_destructor(block, destructor);
   destroyed[0] = '\0';
   return block;
}

static void
children_go_newest_first_and_before_their_parent(void **state)
{
   char *top = letter(*state, "t", note_destroyed);
   char *a = letter(top, "a", note_destroyed);
   char *b = letter(top, "b", note_destroyed);
   letter(b, "x", note_destroyed);
   letter(top, "c", note_destroyed);
   ralloc_steal(top, a);
   ralloc_free(top);
   assert_string_equal(destroyed, "acxbt");
}

static char *to_free, *to_rescue;
static void *refuge;

static void
meddle(void *ptr)
{
   note_destroyed(ptr);
   ralloc_free(to_free);
   ralloc_steal(refuge, to_rescue);
   ralloc_set_destructor(ralloc_strdup(ptr, "c"), note_destroyed);
   ralloc_set_destructor(ralloc_strdup(ralloc_parent(ptr), "s"), note_destroyed);
}

static void
a_destructor_can_free_steal_and_allocate(void **state)
{
   char *top = letter(*state, "t", note_destroyed);
   refuge = *state;
   to_rescue = letter(top, "r", note_destroyed);
   to_free = letter(top, "f", note_destroyed);
   letter(top, "m", meddle);
   ralloc_free(top);
   assert_string_equal(destroyed, "mfcst");
   assert_ptr_equal(ralloc_parent(to_rescue), refuge);
}

static size_t deep_destroyed;

static void
count_destroyed(void *ptr)
{
   /* The deepest goes first. */
   assert_int_equal(*(size_t *)ptr, deep_destroyed++);
}

static void
a_tree_a_million_deep_is_measured_and_freed(void **state)
{
   const size_t depth = irmem_hook_active ? 1000 : 1000000;
   void *top = ralloc_context(*state), *ctx = top;
   for (size_t i = depth; i-- > 0;) {
      size_t *level = ralloc(ctx, size_t);
      *level = i;
      ralloc_set_destructor(level, count_destroyed);
      ctx = level;
   }
   assert_int_equal(ralloc_total_size(top), HEADER + depth * (HEADER + 2 * sizeof(void *)));
   deep_destroyed = 0;
   ralloc_free(top);
   assert_int_equal(deep_destroyed, depth);
}

static void
sizes_that_overflow_give_null(void **state)
{
   for (size_t below = 0; below < 100; below++)
      assert_null(ralloc_size(*state, SIZE_MAX - below));
   assert_null(ralloc_array_size(*state, SIZE_MAX / 2 + 1, 2));
   assert_null(rzalloc_array_size(*state, SIZE_MAX / 2 + 1, 2));
   assert_null(ralloc_array(*state, struct pair, SIZE_MAX / sizeof(struct pair) + 1));
   assert_null(ralloc_memdup(*state, "", SIZE_MAX));

   char *kept = ralloc_strdup(*state, "kept");
   assert_null(reralloc_size(*state, kept, SIZE_MAX - 8));
   assert_null(rerzalloc_size(*state, kept, 5, SIZE_MAX - 8));
   assert_null(reralloc_array_size(*state, kept, SIZE_MAX / 2 + 1, 2));
   assert_null(rerzalloc_array_size(*state, kept, SIZE_MAX / 2 + 1, 0, 2));
   assert_string_equal(kept, "kept");
}

static void
empty_blocks_are_distinct(void **state)
{
   void *no_items = ralloc_array_size(*state, 8, 0), *no_size = ralloc_array_size(*state, 0, 8);
   assert_non_null(no_items);
   assert_non_null(no_size);
   assert_ptr_not_equal(no_items, no_size);
   assert_non_null(ralloc_memdup(*state, NULL, 0));
   assert_non_null(reralloc_size(*state, no_size, 0));
}

static void
null_blocks_are_ignored(void **state)
{
   void *child = ralloc_context(*state);
   ralloc_free(NULL);
   ralloc_steal(*state, NULL);
   ralloc_adopt(*state, NULL);
   ralloc_adopt(NULL, *state);
   ralloc_adopt(*state, *state);
   assert_ptr_equal(ralloc_parent(child), *state);
   assert_null(ralloc_parent(NULL));
   assert_null(ralloc_parent(*state));
   assert_int_equal(ralloc_total_size(NULL), 0);
}

static void
blocks_of_every_size_are_zeroed_and_aligned(void **state)
{
   static const char zeroes[1 << 20];
   for (size_t size = 1; size <= sizeof(zeroes); size *= 4) {
      void *block = ralloc_size(*state, size);
      assert_int_equal((uintptr_t)block % (2 * sizeof(void *)), 0);
      assert_true(memcmp(block, zeroes, size) == 0);
   }
}

static void
the_header_is_that_of_a_mesa_release_build(void **state)
{
   void **older = ralloc_context(*state), **block = ralloc_context(*state);
   void **newer = ralloc_context(*state), **child = ralloc_context(block);
   ralloc_set_destructor(block, free);

   void *const links[] = {(void **)*state - 6, child - 6, newer - 6, older - 6, (void *)free};
   assert_memory_equal(block - 6, links, sizeof(links));
   ralloc_set_destructor(block, NULL);
}

static void
macros_record_their_type(void **state)
{
   assert_recorded_as(ralloc(*state, struct pair), "struct pair");
   assert_recorded_as(rzalloc(*state, unsigned), "unsigned");
   assert_recorded_as(rzalloc_array(*state, char *, 3), "char *");
   assert_recorded_as(ralloc_array(*state, char, 1 << 20), "char");
   assert_recorded_as(ralloc_size(*state, 8), NULL);
   assert_recorded_as(ralloc_context(*state), "ralloc context");

   int *numbers = reralloc(*state, NULL, int, 1);
   numbers[0] = 7;
   numbers = rerzalloc(*state, numbers, int, 1, 100);
   assert_true(numbers[0] == 7 && numbers[1] == 0 && numbers[99] == 0);
   assert_recorded_as(reralloc_size(*state, numbers, 1000), "int");
}

static char *
printed(const void *ctx, unsigned flags)
{
   char *text;
   size_t size;
   FILE *stream = open_memstream(&text, &size);
   ralloc_print_info(stream, ctx, flags);
   fclose(stream);
   char *copy = ralloc_strdup(ralloc_parent(ctx), text);
   free(text);
   return copy;
}

static void
print_info_shows_the_subtree_alone(void **state)
{
   ralloc_context(*state);
   char *top = ralloc_context(*state), *inner = ralloc_context(top);
   char *lin = (char *)linear_context(inner), *gc = (char *)gc_context(top);
   const size_t lin_bytes = ralloc_total_size(lin), gc_bytes = ralloc_total_size(gc);

   const char *summary = ralloc_asprintf(*state,
                                         "all: 4 blocks, %zu bytes\n"
                                         "linear: 1 blocks, %zu bytes\n"
                                         "gc: 1 blocks, %zu bytes\n"
                                         "other: 2 blocks, %zu bytes\n",
                                         ralloc_total_size(top), lin_bytes, gc_bytes, 2 * HEADER);
   const char *whole = ralloc_asprintf(*state,
                                       "%p block, %zu bytes\n"
                                       "  %p gc context, %zu bytes\n"
                                       "  %p block, %zu bytes\n"
                                       "    %p linear context, %zu bytes\n%s",
                                       top - HEADER, HEADER, gc - HEADER, gc_bytes, inner - HEADER,
                                       HEADER, lin - HEADER, lin_bytes, summary);
   assert_string_equal(printed(top, RALLOC_PRINT_INFO_SUMMARY_ONLY), summary);
   assert_string_equal(printed(top, 0), whole);
}

static bool autofree_was_freed;

static void
note_autofree(void *ptr)
{
   (void)ptr;
   autofree_was_freed = true;
}

static void
fail_unless_autofree_was_freed(void)
{
   if (!autofree_was_freed)
      _Exit(1);
}

static void
the_autofree_context_is_one_root(void **state)
{
   (void)state;
   assert_non_null(ralloc_autofree_context());
   assert_ptr_equal(ralloc_autofree_context(), ralloc_autofree_context());
   assert_null(ralloc_parent(ralloc_autofree_context()));
   ralloc_set_destructor(ralloc_autofree_context(), note_autofree);
}

int
main(void)
{
   struct CMUnitTest tests[] = {
      TEST_WITH_ROOT(children_go_newest_first_and_before_their_parent),
      TEST_WITH_ROOT(a_destructor_can_free_steal_and_allocate),
      TEST_WITH_ROOT(a_tree_a_million_deep_is_measured_and_freed),
      TEST_WITH_ROOT(sizes_that_overflow_give_null),
      TEST_WITH_ROOT(empty_blocks_are_distinct),
      TEST_WITH_ROOT(null_blocks_are_ignored),
      TEST_WITH_ROOT(blocks_of_every_size_are_zeroed_and_aligned),
      TEST_WITH_ROOT(the_header_is_that_of_a_mesa_release_build),
      TEST_WITH_ROOT(macros_record_their_type),
      TEST_WITH_ROOT(print_info_shows_the_subtree_alone),
      TEST_WITH_ROOT(the_autofree_context_is_one_root),
   };
   atexit(fail_unless_autofree_was_freed);
   return RUN_OFF_AND_ON(tests);
}
