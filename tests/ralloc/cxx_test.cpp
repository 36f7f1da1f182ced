#include <ralloc.h>
#include <stdexcept>

#include "fake_recorder.h"

#define ATTRIBUTE_NO_SANITIZE_VPTR __attribute__((no_sanitize("vptr")))

namespace
{

int destructors;

struct plain {
   DECLARE_RZALLOC_CXX_OPERATORS(plain)
   int value;
};

struct wider : plain {
   int more;
};

class node
{
   DECLARE_RALLOC_CXX_OPERATORS(node);
   virtual ~node() { destructors += 1; }
};

struct branch : node {
   ~branch() override { destructors += 10; }
};

struct thrower : node {
   thrower() { throw std::runtime_error("thrower"); }
};

struct token {
   DECLARE_LINEAR_ZALLOC_CXX_OPERATORS(token)
   int kind;
};

struct no_commands {
   DECLARE_LINEAR_ALLOC_CXX_OPERATORS(no_commands, , )
   ~no_commands() { destructors++; }
};

void *last_object;
linear_ctx *last_array_context;

struct commanded {
   DECLARE_LINEAR_ZALLOC_CXX_OPERATORS_NO_SANITIZE(commanded, last_object = p;
                                                   , last_array_context = ctx;, VPTR)
};

void *
destructor_of(void *block)
{
   return static_cast<void **>(block)[-2];
}

void
a_trivial_class_gets_no_destructor(void **state)
{
   plain *object = new (*state) plain;
   assert_null(destructor_of(object));
   assert_ptr_equal(ralloc_parent(object), *state);
   assert_recorded_as(object, "plain");
   assert_recorded_as(new (*state) wider, "plain subclass");
   delete object;
}

void
the_destructor_runs_once(void **state)
{
   void *ctx = ralloc_context(*state);
   node *deleted = new (ctx) branch, *left = new (ctx) branch;
   assert_non_null(destructor_of(left));

   destructors = 0;
   delete deleted;
   assert_int_equal(destructors, 11);
   ralloc_free(ctx);
   assert_int_equal(destructors, 22);
}

void
a_constructor_that_throws_leaves_nothing(void **state)
{
   const size_t before = ralloc_total_size(*state);
   destructors = 0;
   try {
      delete new (*state) thrower;
   } catch (const std::runtime_error &) {
      assert_int_equal(ralloc_total_size(*state), before);
   }
   assert_int_equal(destructors, 1);
}

void
linear_objects_are_typed_and_never_destroyed(void **state)
{
   linear_ctx *lin = linear_context(*state);
   assert_recorded_as(new (lin) token, "token");
   assert_recorded_as(new (lin) token[3], "token[]");
   assert_recorded_as(new (lin) no_commands, "no_commands");

   destructors = 0;
   linear_free_context(lin);
   assert_int_equal(destructors, 0);
}

void
linear_commands_see_the_object_and_its_context(void **state)
{
   linear_ctx *lin = linear_context(*state);
   last_array_context = nullptr;
   const commanded *object = new (lin) commanded;
   assert_ptr_equal(last_object, object);
   assert_null(last_array_context);
   assert_non_null(new (lin) commanded[2]);
   assert_ptr_equal(last_array_context, lin);
}

void
a_failed_new_gives_null(void **)
{
   linear_ctx *none = nullptr;
   assert_null(new (none) token());
}

} // namespace

int
main()
{
   CMUnitTest tests[] = {
      TEST_WITH_ROOT(a_trivial_class_gets_no_destructor),
      TEST_WITH_ROOT(the_destructor_runs_once),
      TEST_WITH_ROOT(a_constructor_that_throws_leaves_nothing),
      TEST_WITH_ROOT(linear_objects_are_typed_and_never_destroyed),
      TEST_WITH_ROOT(linear_commands_see_the_object_and_its_context),
      TEST_WITH_ROOT(a_failed_new_gives_null),
   };
   return RUN_OFF_AND_ON(tests);
}
