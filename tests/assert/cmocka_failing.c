/* One test that passes and one that fails, for failures.sh. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "compiler.h"

#include <irmem/assert.h>

static void
faulty(void **state)
{
   (void)state;
   IRMEM_ASSERT_CLEAN(example_compile("gl_Position = 1;", EXAMPLE_KEEP_UNUSED_BUILTINS),
                      "unused-builtin");
}

static void
mended(void **state)
{
   (void)state;
   IRMEM_ASSERT_CLEAN(example_compile("gl_Position = 1;", 0), "unused-builtin");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(faulty), cmocka_unit_test(mended)};
   return cmocka_run_group_tests(tests, NULL, NULL);
}
