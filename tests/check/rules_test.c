/* Each rule, on the example compiler with its fault planted and with it mended. */
#include "../assert/outcome.h"
#include "ir.h"

#include <ralloc.h>

#define IR_RULES "dead-builtin,unused-builtin,dead-ir,symbol-table"

/* Of 6 builtins it needs 3. The first statement and its 4 other nodes are dead. */
static const char source[] = "fog = gl_FogCoord * 2; light = gl_Normal * 2 + 1;"
                             "gl_Position = gl_Vertex * light;";

static struct shader *
compile(unsigned faults)
{
   struct shader *shader = example_compile(source, faults);
   assert_true(shader && example_run(shader, "gl_Position") == 3);
   return shader;
}

static void
the_mended_compiler_is_clean(void **state)
{
   (void)state;
   HOLDS(IRMEM_ASSERT_CLEAN(compile(0), IR_RULES));
}

static void
builtins_of_a_kept_symbol_table_are_dead(void **state)
{
   (void)state;
   struct shader *shader = compile(EXAMPLE_BUILTINS_IN_SYMBOL_TABLE);

   FAILS(IRMEM_ASSERT_CLEAN(shader, "dead-builtin"), "dead-builtin: 3 found in 432 bytes");
   FAILS(IRMEM_ASSERT_CLEAN(shader, "dead-builtin"), "gl_FogCoord <- symbol table <- shader");
   HOLDS(IRMEM_ASSERT_CLEAN(shader, "unused-builtin,dead-ir"));
}

static void
a_symbol_table_is_charged_without_the_builtins_under_it(void **state)
{
   (void)state;
   /* The table and its 8 symbols, of 64 bytes each. */
   FAILS(IRMEM_ASSERT_CLEAN(compile(EXAMPLE_BUILTINS_IN_SYMBOL_TABLE), "symbol-table"),
         "symbol-table: 1 found in 576 bytes");
}

static void
a_later_rule_takes_what_an_earlier_one_spared(void **state)
{
   (void)state;
   struct shader *shader = compile(0);
   struct expression *dead = ir_new_expression(ir_new_symbol_table(shader));

   shader->first->target = (struct variable *)ir_new_expression(dead);
   FAILS(IRMEM_ASSERT_CLEAN(shader, "dead-ir"), "dead-ir: 1 found in 96 bytes");
   /* The table's 64, and the node below the dead one that is still used. */
   FAILS(IRMEM_ASSERT_CLEAN(shader, "symbol-table"), "symbol-table: 1 found in 160 bytes");
}

static void
builtins_that_survive_unused_are_found(void **state)
{
   (void)state;
   struct shader *shader = compile(EXAMPLE_KEEP_UNUSED_BUILTINS);

   FAILS(IRMEM_ASSERT_CLEAN(shader, "unused-builtin"), "unused-builtin: 3 found in 432 bytes");
   HOLDS(IRMEM_ASSERT_CLEAN(shader, "dead-builtin,dead-ir,symbol-table"));
   shader = compile(EXAMPLE_KEEP_UNUSED_BUILTINS | EXAMPLE_BUILTINS_IN_SYMBOL_TABLE);
   FAILS(IRMEM_ASSERT_CLEAN(shader, "unused-builtin"), "gl_Color <- symbol table <- shader");
}

static void
removed_statements_that_stay_allocated_are_dead(void **state)
{
   (void)state;
   struct shader *shader = compile(EXAMPLE_STATEMENTS_IN_SHADER);

   FAILS(IRMEM_ASSERT_CLEAN(shader, "dead-ir"), "dead-ir: 5 found");
   HOLDS(IRMEM_ASSERT_CLEAN(shader, "dead-builtin,unused-builtin,symbol-table"));
}

static void
a_compile_in_flight_is_not_judged(void **state)
{
   (void)state;
   struct shader *shader = compile(0);
   struct parse_state *parsing = ir_new_parse_state(shader);

   ir_new_expression(parsing);
   FAILS(IRMEM_ASSERT_CLEAN(shader, "dead-ir"), "could not be checked: some of its IR is still");
   assert_null(strstr(last_failure, "found in"));
   ralloc_free(parsing);
   HOLDS(IRMEM_ASSERT_CLEAN(shader, "dead-ir"));
}

static void
what_is_shared_by_design_is_never_a_finding(void **state)
{
   (void)state;
   struct shader *shader = compile(0);
   void *library = ralloc_context(shader);

   ir_new_expression(library);
   FAILS(IRMEM_ASSERT_CLEAN(shader, "dead-ir"), "dead-ir: 1 found");
   irmem_add_roles(library, IRMEM_SHARED);
   HOLDS(IRMEM_ASSERT_CLEAN(shader, "dead-ir"));
}

static void
a_scope_is_not_blamed_for_older_shaders(void **state)
{
   (void)state;
   compile(EXAMPLE_BUILTINS_IN_SYMBOL_TABLE);
   irmem_scope *scope = irmem_scope_begin();

   compile(0);
   HOLDS(IRMEM_ASSERT_CLEAN(scope, IR_RULES));
   compile(EXAMPLE_BUILTINS_IN_SYMBOL_TABLE);
   FAILS(IRMEM_ASSERT_CLEAN(scope, "dead-builtin"), "dead-builtin: 3 found");
   irmem_scope_end(scope);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_mended_compiler_is_clean),
      cmocka_unit_test(builtins_of_a_kept_symbol_table_are_dead),
      cmocka_unit_test(a_symbol_table_is_charged_without_the_builtins_under_it),
      cmocka_unit_test(a_later_rule_takes_what_an_earlier_one_spared),
      cmocka_unit_test(builtins_that_survive_unused_are_found),
      cmocka_unit_test(removed_statements_that_stay_allocated_are_dead),
      cmocka_unit_test(a_compile_in_flight_is_not_judged),
      cmocka_unit_test(what_is_shared_by_design_is_never_a_finding),
      cmocka_unit_test(a_scope_is_not_blamed_for_older_shaders),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
