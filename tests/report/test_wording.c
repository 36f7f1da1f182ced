/* How names and numbers are written. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "reader/emit/terminal.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"
#include "reader/model/words.h"

static void
shortens_cxx_names(void **state)
{
   static const char *const cases[][2] = {
      {"nir_opt_dce", "nir_opt_dce"},
      {"ast_expression::do_hir(exec_list*, bool) [clone .isra.6]", "ast_expression::do_hir"},
      {"(anonymous namespace)::generator::add(char const*) const", "generator::add"},
      {"void std::vector<int, std::allocator<int> >::_M_insert<int const&>(int const&)",
       "std::vector::_M_insert"},
      {"operator new[](unsigned long)", "operator new[]"},
      {"exec_node::operator new(unsigned long, void*)", "exec_node::operator new"},
      {"std::ostream& std::operator<< <char>(std::ostream&, char)", "std::operator<<"},
      {"less<int>::operator()(int, int) const", "less::operator()"},
      {"main::{lambda(int)#1}::operator()(int) const", "main::{lambda}::operator()"},
      {"run(int)::local::call()", "run::local::call"},
      {"my_operator(int)", "my_operator"},
      {"runtime.(*pageAlloc).init", "runtime.(*pageAlloc).init"},
      {"(below main)", "(below main)"},
      {"<alloc::vec::Vec<u8> as core::clone::Clone>::clone", "alloc::vec::Vec::clone"},
      {"<nak::ir::Shader>::map_instrs::<fn(u8) -> u8>::{closure#0}",
       "nak::ir::Shader::map_instrs::{closure#0}"},
      {"nak::opt_dce::<impl nak::ir::Shader>::opt_dce", "nak::ir::Shader::opt_dce"},
      {"r::<impl core::clone::Clone for r::Shader>::clone", "r::Shader::clone"},
      {"cut<off(", "cut"},
      {"<", "<"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
      assert_string_equal(name_shorten(*state, cases[i][0]), cases[i][1]);
}

static void
rounds_sizes_at_their_edges(void **state)
{
   assert_string_equal(words_size(*state, 999), "999 B");
   assert_string_equal(words_size(*state, 1000), "1.0 kB");
   assert_string_equal(words_size(*state, 99960), "100 kB");
   assert_string_equal(words_size(*state, 999499), "999 kB");
   assert_string_equal(words_size(*state, 999500), "1.0 MB");
   assert_string_equal(words_size(*state, 1184563039), "1,185 MB");
   assert_string_equal(words_size(*state, 12000000000), "12.0 GB");
}

static void
writes_extreme_numbers(void **state)
{
   assert_string_equal(words_number(*state, 0), "0");
   assert_string_equal(words_number(*state, UINT64_MAX), "18,446,744,073,709,551,615");
   assert_string_equal(words_change(*state, (uint64_t)1 << 63, 0, words_number),
                       "-9,223,372,036,854,775,808");
}

static void
fits_a_site_without_losing_its_line(void **state)
{
   const char *location = "/home/me/mesa/src/glsl/ir.cpp:12";
   assert_string_equal(site_fit(*state, "f", location, 80), "f (/home/me/mesa/src/glsl/ir.cpp:12)");
   assert_string_equal(site_fit(*state, "f", location, 22), "f (src/glsl/ir.cpp:12)");
   assert_string_equal(site_fit(*state, "a_function_with_a_very_long_name", location, 32),
                       "a_function_with_a... (ir.cpp:12)");
}

static void
never_cuts_inside_a_character(void **state)
{
   assert_string_equal(text_fit(*state, "ääääää", 5), "ää...");
   assert_string_equal(text_fit(*state, "ääääää", 6), "ääääää");
}

static int
set_up(void **state)
{
   *state = talloc_new(NULL);
   return 0;
}

static int
tear_down(void **state)
{
   return talloc_free(*state);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(shortens_cxx_names),
      cmocka_unit_test(rounds_sizes_at_their_edges),
      cmocka_unit_test(writes_extreme_numbers),
      cmocka_unit_test(fits_a_site_without_losing_its_line),
      cmocka_unit_test(never_cuts_inside_a_character),
   };
   return cmocka_run_group_tests(tests, set_up, tear_down);
}
