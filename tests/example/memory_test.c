/* The manual's unit test. With any argument it puts the 2014 bug back, and fails. */
#include "compiler.h"

#include <irmem/assert.h>
#include <ralloc.h>

int
main(int argc, char **argv)
{
   (void)argv;
   unsigned faults = argc > 1 ? EXAMPLE_BUILTINS_IN_SYMBOL_TABLE : 0;

   irmem_scope *scope = irmem_scope_begin();
   struct shader *shader = example_compile("fog = gl_FogCoord; gl_Position = gl_Vertex;", faults);

   IRMEM_ASSERT_CLEAN(shader, "dead-builtin");
   IRMEM_ASSERT_LIVE_COUNT(shader, "variable", ==, 2);
   IRMEM_ASSERT_PEAK_BYTES(scope, NULL, <=, 4096);

   ralloc_free(shader);
   IRMEM_ASSERT_ALL_FREED(scope);
   irmem_scope_end(scope);
   return 0;
}
