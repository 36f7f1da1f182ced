#include "reader/model/infer.h"
#include "support.h"

static const char *
describe(struct infer_rules *rules, const char *function)
{
   struct infer_meaning meaning = infer_function(rules, function);
   return FORMAT(test_context, "%s|%s|%s|%s|%s", meaning.allocator ? "allocator" : "",
                 meaning.type ? meaning.type : "", meaning.pass ? meaning.pass : "",
                 meaning.phase ? meaning.phase : "", meaning.finding ? meaning.finding : "");
}

/* The error, or "". */
static const char *
add_rules(struct infer_rules *rules, const char *text)
{
   const char *cause = infer_rules_add(rules, memory_own_json(rules, json_loads(text, 0, NULL)));
   return cause ? cause : "";
}

static void
knows_mesas_functions(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {"ralloc_size", "allocator||||"},
      {"resize.isra.0", "allocator||||"},
      {"malloc@@GLIBC_2.2.5", "allocator||||"},
      {"operator new[](unsigned long)", "allocator||||"},
      {"exec_node::operator new(unsigned long, void*)", "allocator||||"},
      {"std::__new_allocator<std::pair<int, int> >::allocate(unsigned long)", "allocator||||"},
      {"linear_to_tiled", "||||"},
      {"QByteArray::resize(int)", "||||"},
      {"ir_variable::clone(void*, hash_table*) const", "|ir_variable|||"},
      {"void llvm::grow<int>(int)", "|LLVM|||"},
      {"(anonymous namespace)::builtin_variable_generator::add_variable(int) [clone .isra.6]",
       "|ir_variable|||unused-builtin"},
      {"_mesa_symbol_table_add_symbol", "|symbol table|||symbol-table"},
      {"do_dead_code(exec_list*, bool)", "||do_dead_code||"},
      {"lower_vector_derefs(gl_linked_shader*)", "||lower_vector_derefs||"},
      {"nir_opt_dce [clone .part.0]", "||nir_opt_dce||"},
      {"void lower_all<int>(std::list<int>&, exec_list*) [clone .cold]", "||lower_all||"},
      {"nir_opt_dce(int)::{lambda(int)#1}::operator()(int) const", "||nir_opt_dce||"},
      {"nir_opt_dce_impl", "||||"},
      {"lower_instr", "||||"},
      {"do_lookup_x", "||||"},
      {"do_common_optimization(exec_list*, bool)", "||||"},
      {"link_shaders(gl_context*, gl_shader_program*)", "|||link|"},
      {"aco::register_allocation(aco::Program*, aco::live&)", "||aco::register_allocation||"},
      {"aco_compile_shader", "|||back end|"},
      {"fs_visitor::opt_cse()", "||fs_visitor::opt_cse||"},
      {"fs_visitor::opt_cse_local(brw::fs_live_variables const&, bblock_t*, int&)", "||||"},
      {"elk_fs_visitor::opt_cse()", "||elk_fs_visitor::opt_cse||"},
      {"brw_fs_opt_cse_defs(fs_visitor&)", "||brw_fs_opt_cse_defs||"},
      {"brw_lower_simd_width(brw_shader&)", "||brw_lower_simd_width||"},
      {"brw_lower_mul_dword_inst(brw_shader&, brw_inst*)", "||||"},
      {"aco::insert_waitcnt(aco::Program*)", "||aco::insert_waitcnt||"},
      {"nak_rs::opt_dce::<impl nak_rs::ir::Shader>::opt_dce", "||nak_rs::ir::Shader::opt_dce||"},
      {"<nak_rs::ir::Shader>::assign_regs", "||nak_rs::ir::Shader::assign_regs||"},
      {"nak_rs::opt_dce::<impl nak_rs::ir::Shader>::opt_dce::{{closure}}", "||||"},
      {"<hashbrown::raw::RawTable<(u32, u64)>>::reserve_rehash", "|Rust HashMap|||"},
      {"nak_compile_shader", "|||back end|"},
      {"ir3_sched", "||ir3_sched||"},
      {"ir3_instr_create", "||||"},
      {"agx_opt_cse", "||agx_opt_cse||"},
      {"bi_register_allocate", "||bi_register_allocate||"},
      {"va_merge_flow", "||va_merge_flow||"},
      {"vir_opt_dead_code", "||vir_opt_dead_code||"},
      {"radv_nir_lower_abi", "||radv_nir_lower_abi||"},
      {"brw_nir_lower_storage_image_instr", "||||"},
      {"llvm::GVNPass::run(llvm::Function&)", "|LLVM|llvm::GVNPass::run||"},
      {"llvm::FPPassManager::runOnFunction(llvm::Function&)", "|LLVM|||"},
      {"std::pair<int, bool>::type& std::vector<std::pair<int, void (*)(int, int)> , X>::back<1>()",
       "|std::vector<std::pair<int, void (*)(int, int)>>|||"},
      {"std::_Rb_tree<int, aco::Temp, std::less<int> >::_M_get_node()",
       "|std::_Rb_tree_node<aco::Temp>|||"},
      {"std::vector::push_back", "|std::vector|||"},
      {"", "||||"},
   };
   struct infer_rules *rules = infer_rules_new(test_context);
   for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++)
      assert_string_equal(describe(rules, cases[i / 2][0]), cases[i / 2][1]);
}

static void
the_built_in_rules_are_a_valid_file(void **state)
{
   (void)state;
   json_t *file = memory_own_json(test_context, json_load_file(INFER_RULES_PATH, 0, NULL));
   assert_null(infer_rules_add(infer_rules_new(test_context), file));
}

static void
a_users_rules_win(void **state)
{
   (void)state;
   struct infer_rules *rules = infer_rules_new(test_context);
   assert_string_equal(describe(rules, "ralloc_size"), "allocator||||");
   assert_string_equal(
      add_rules(rules,
                "{\"version\": 1, \"rules\": ["
                "{\"functions\": [\"ralloc_s*\"], \"allocator\": false, \"type\": \"block\"},"
                "{\"functions\": [\"_mesa_symbol_table_*\"], \"finding\": null}]}"),
      "");
   assert_string_equal(describe(rules, "ralloc_size"), "|block|||");
   assert_string_equal(describe(rules, "_mesa_symbol_table_ctor"), "|symbol table|||");
}

static void
a_bad_rule_file_gets_its_cause(void **state)
{
   (void)state;
   static const char *const cases[][2] = {
      {"{\"rules\": []}", "expected an object with \"version\": 1"},
      {"{\"version\": 1}", "\"rules\" must be a list"},
      {"{\"version\": 1, \"rules\": [{}]}",
       "rule 1: \"functions\": Object item not found: functions"},
      {"{\"version\": 1, \"rules\": [{\"functions\": [], \"typ\": 1}]}",
       "rule 1: unknown key \"typ\""},
      {"{\"version\": 1, \"rules\": [{\"functions\": [], \"pass\": 1}]}",
       "rule 1: \"pass\": Expected true or false, got integer"},
      {"{\"version\": 1, \"rules\": [{\"functions\": [\"f\", 1]}]}",
       "rule 1: \"functions\" must be a list of patterns"},
   };
   struct infer_rules *rules = infer_rules_new(test_context);
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
      assert_string_equal(add_rules(rules, cases[i][0]), cases[i][1]);
}

static struct profile *
load_tree(void)
{
   return load_text("snapshot=0\ntime=0\nmem_heap_B=127\nmem_heap_extra_B=0\nmem_stacks_B=0\n"
                    "heap_tree=peak\nn2: 127 root\n"
                    " n4: 63 ralloc_size\n"
                    "  n2: 7 glsl_symbol_table::add_variable(ir_variable*)\n"
                    "   n2: 3 builtin_variable_generator::add_variable(int)\n"
                    "    n0: 1 one\n"
                    "    n0: 2 two\n"
                    "   n0: 4 main\n"
                    "  n1: 8 gc_alloc_size\n"
                    "   n0: 8 nir_alu_instr_create\n"
                    "  n0: 16 in 9 places, all below massif's threshold (1.00%)\n"
                    "  n1: 32 unknown\n"
                    "   n0: 32 nir_block_create\n"
                    " n1: 64 gc_alloc_size\n"
                    "  n0: 64 nir_alu_instr_create\n");
}

static void
types_come_from_the_allocating_function(void **state)
{
   (void)state;
   static const char *const types[] = {"symbol table", "symbol table", "symbol table", "gc slab",
                                       "untyped",      "untyped",      "nir_alu_instr"};
   struct profile *profile = load_tree();
   infer_apply(infer_rules_new(test_context), profile);
   assert_int_equal(profile->snapshots[0].row_count, ARRAY_SIZE(types));
   for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
      const struct type *type = &profile->types[profile->snapshots[0].rows[i].type];
      assert_string_equal(type->name, types[i]);
      assert_int_equal(type->inferred, type->kind != TYPE_UNTYPED);
   }
}

static void
a_byte_goes_to_one_finding(void **state)
{
   (void)state;
   struct profile *profile = load_tree();
   infer_apply(infer_rules_new(test_context), profile);
   const struct findings *findings = &profile->snapshots[0].findings;
   assert_int_equal(findings->count, 2);
   assert_int_equal(findings_find(findings, "unused-builtin")->bytes, 3);
   assert_int_equal(findings_find(findings, "unused-builtin")->group_count, 1);
   assert_int_equal(findings_find(findings, "symbol-table")->bytes, 4);
   assert_true(findings_find(findings, "symbol-table")->inferred);
}

static void
the_builtin_function_library_is_no_finding(void **state)
{
   (void)state;
   struct profile *profile =
      load_text("100.00% (9B) root\n"
                "->100.00% (9B) glsl_symbol_table::add_function(ir_function*)\n"
                "  ->100.00% (9B) builtin_builder::create_builtins()\n");
   infer_apply(infer_rules_new(test_context), profile);
   assert_string_equal(profile->types[profile->snapshots[0].rows[0].type].name, "symbol table");
   assert_int_equal(profile->snapshots[0].findings.count, 0);
}

static void
facts_are_left_alone(void **state)
{
   (void)state;
   struct profile *profile = load_tree();
   profile->format = PROFILE_IRMEM;
   uint32_t fact = profile_add_type(profile, "tagged", TYPE_OBJECT, false);
   profile->snapshots[0].rows[0].type = fact;
   infer_apply(infer_rules_new(test_context), profile);
   assert_int_equal(profile->snapshots[0].rows[0].type, fact);
   assert_true(profile->types[profile->snapshots[0].rows[1].type].inferred);
   assert_int_equal(profile->snapshots[0].findings.count, 0);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(knows_mesas_functions),
      cmocka_unit_test(the_built_in_rules_are_a_valid_file),
      cmocka_unit_test(a_users_rules_win),
      cmocka_unit_test(a_bad_rule_file_gets_its_cause),
      cmocka_unit_test(types_come_from_the_allocating_function),
      cmocka_unit_test(a_byte_goes_to_one_finding),
      cmocka_unit_test(the_builtin_function_library_is_no_finding),
      cmocka_unit_test(facts_are_left_alone),
   };
   return cmocka_run_group_tests(tests, create_test_context, free_test_context);
}
