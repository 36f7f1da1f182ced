#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include "compiler.h"

#include <irmem/assert.h>
#include <ralloc.h>

struct node {
   DECLARE_RALLOC_CXX_OPERATORS(node)
   node() : name(ralloc_strdup(this, "node")) {}
   virtual ~node() = default;
   const char *name;
};

struct leaf : node {
};

struct branch : node {
   explicit branch(node *below) : below(below) {}
   node *below;
};

TEST(Assertions, PassOnTheMendedCompiler)
{
   shader *compiled = example_compile("gl_Position = gl_Vertex;", 0);
   IRMEM_ASSERT_CLEAN(compiled, "dead-builtin, unused-builtin");
   ralloc_free(compiled);
}

TEST(Assertions, FailTheTestAndNotTheProgram)
{
   static shader *compiled = example_compile("gl_Position = 1;", EXAMPLE_BUILTINS_IN_SYMBOL_TABLE);
   EXPECT_FATAL_FAILURE(IRMEM_ASSERT_CLEAN(compiled, "dead-builtin"),
                        "gl_Vertex <- symbol table <- shader");
}

TEST(Assertions, KnowNodesByTheirMostDerivedClass)
{
   irmem_scope *scope = irmem_scope_begin();
   void *context = ralloc_context(nullptr);

   for (int i = 0; i < 3; i++)
      new (context) branch(new (context) leaf);
   IRMEM_ASSERT_LIVE_COUNT(context, "branch", ==, 3);
   ralloc_strdup(context, "one more allocation, before destructors take the vtables away");
   ralloc_free(context);
   IRMEM_ASSERT_PEAK_COUNT(scope, "leaf", ==, 3);
   IRMEM_ASSERT_TOTAL_COUNT(scope, "branch", ==, 3);
   irmem_scope_end(scope);
}
