/* Fails the Nth call to libc's allocator, for every N, and then every call from the Nth on. The
 * linker sends those calls here. */
#include "fake_recorder.h"

#include <ralloc.h>
#include <string.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *ptr, size_t size);
void __real_free(void *ptr);

/* The old API cannot be declared by the same inclusion of ralloc.h. */
void *linear_zalloc_parent(void *ralloc_ctx, unsigned size);
void *linear_realloc(void *parent, void *old, unsigned new_size);

static long calls, first_failure, last_failure, live_blocks;
static long failures, failures_reported;

static bool
must_fail(void)
{
   calls++;
   const bool fails = calls >= first_failure && calls <= last_failure;
   failures += fails;
   return fails;
}

void *
__wrap_malloc(size_t size)
{
   return must_fail() ? NULL : (live_blocks++, __real_malloc(size));
}

void *
__wrap_calloc(size_t count, size_t size)
{
   return must_fail() ? NULL : (live_blocks++, __real_calloc(count, size));
}

void *
__wrap_realloc(void *ptr, size_t size)
{
   return must_fail() ? NULL : __real_realloc(ptr, size);
}

void
__wrap_free(void *ptr)
{
   live_blocks -= ptr != NULL;
   __real_free(ptr);
}

/* A call must report failure exactly when libc failed under it. */
static bool
worked(bool reported)
{
   assert_int_equal(reported, failures == failures_reported);
   failures_reported = failures;
   return reported;
}

static void
use_blocks(void *root)
{
   worked(ralloc_size(root, 1 << 20));
   worked(ralloc_memdup(root, "abc", 3));
   int *numbers = rzalloc_array(root, int, 4);
   if (!worked(numbers))
      return;
   numbers[3] = 7;
   void *child = ralloc_context(numbers);
   worked(child);

   int *grown = rerzalloc(root, numbers, int, 4, 400);
   if (worked(grown))
      numbers = grown;
   assert_int_equal(numbers[3], 7);
   assert_ptr_equal(ralloc_parent(child), child ? numbers : NULL);
}

static void
use_strings(void *root)
{
   worked(ralloc_strndup(root, "abc", 2));
   worked(ralloc_asprintf(root, "%2000d", 1));

   char *fresh = NULL;
   if (!worked(ralloc_asprintf_append(&fresh, "%d", 1)))
      assert_null(fresh);
   ralloc_free(fresh);

   char *str = ralloc_strdup(root, "a");
   if (!worked(str))
      return;
   size_t length = 1 + worked(ralloc_strcat(&str, "b"));
   size_t start = length;
   length += 2000 * worked(ralloc_asprintf_rewrite_tail(&str, &start, "%2000d", 1));
   assert_int_equal(strlen(str), length);
   assert_int_equal(start, length);
}

static void
use_linear(linear_ctx *lin)
{
   if (!worked(lin))
      return;
   char *str = linear_strdup(lin, "a");
   size_t length = 1;
   for (int i = 0; i < 5; i++) {
      worked(linear_zalloc_child(lin, 900));
      length += 600 * worked(linear_asprintf_append(lin, &str, "%600d", i));
      length += worked(linear_strcat(lin, &str, "b"));
      assert_int_equal(strlen(str), length);
   }
}

static void
use_old_linear(void *root)
{
   void *parent = linear_zalloc_parent(root, 16);
   use_linear(parent);
   if (parent)
      worked(linear_realloc(parent, parent, 5000));
}

static void
use_gc(gc_ctx *gc)
{
   if (!worked(gc))
      return;
   char *objects[8];
   for (size_t i = 0; i < 8; i++) {
      objects[i] = gc_zalloc_size(gc, 1 + 100 * i, 8);
      worked(objects[i]);
   }

   /* A sweep has no way to fail, and must go on without memory. */
   gc_sweep_start(gc);
   failures_reported = failures;
   for (size_t i = 0; i < 8; i += 2)
      gc_mark_live(gc, objects[i]);
   gc_sweep_end(gc);

   for (size_t i = 0; i < 8; i += 2) {
      assert_true(!objects[i] || objects[i][100 * i] == 0);
      gc_free(objects[i]);
   }
}

static void
use_everything(long first, long last)
{
   const long live_before = live_blocks;
   calls = failures = failures_reported = 0;
   first_failure = first;
   last_failure = last;

   void *root = ralloc_context(NULL);
   if (worked(root)) {
      use_blocks(root);
      use_strings(root);
      use_linear(linear_context(root));
      use_old_linear(root);
      use_gc(gc_context(root));
   }
   ralloc_free(root);

   last_failure = 0;
   assert_int_equal(live_blocks, live_before);
}

static void
any_allocation_can_fail(void **state)
{
   (void)state;
   use_everything(0, 0);
   const long total = calls;
   assert_true(total > 50);

   for (long n = 1; n <= total; n++) {
      use_everything(n, n);
      assert_int_equal(failures, 1);
      use_everything(n, total * 2);
   }
}

int
main(void)
{
   struct CMUnitTest tests[] = {TEST_WITH_ROOT(any_allocation_can_fail)};
   return RUN_OFF_AND_ON(tests);
}
