/* Mesa's structures, in the layouts of different builds. */
#include "heap.h"

#include "recorder/decode/mesa/nir_nodes.h"

enum {
   ALU = 0,
   PHI = 8
};

/* In words. */
struct build {
   size_t functions;   /* in a nir_shader */
   size_t block;       /* in an instruction */
   size_t phi_sources; /* 0 for a phi whose sources are kept in some new way */
};

struct nir {
   uintptr_t *shader, *phi_source, *removed;
};

static uintptr_t *
add_control(uintptr_t *shader, uintptr_t *parent, enum nir_control_kind kind)
{
   uintptr_t *node = heap_ralloc(shader, 20);

   node[NIR_CONTROL_KIND / WORD] = kind;
   node[NIR_CONTROL_PARENT / WORD] = (uintptr_t)parent;
   return node;
}

static uintptr_t *
add_instruction(struct build build, uintptr_t *shader, uintptr_t *block, unsigned kind)
{
   uintptr_t *instruction = heap_ralloc(shader, 18);

   instruction[build.block] = (uintptr_t)block;
   instruction[build.block + 1] = kind;
   return instruction;
}

/* One function with one block, which has a phi and has had an ALU instruction. */
static struct nir
make_nir(struct build build)
{
   heap_begin_module();
   uintptr_t *shader = heap_ralloc(NULL, 60), *function = heap_ralloc(shader, 8);
   uintptr_t *impl = add_control(shader, NULL, NIR_IMPL),
             *block = add_control(shader, impl, NIR_BLOCK);
   uintptr_t *phi = add_instruction(build, shader, block, PHI), *source = heap_ralloc(shader, 8);

   heap_list(&shader[build.functions]);
   heap_append(&shader[build.functions], function);
   function[NIR_FUNCTION_SHADER / WORD] = (uintptr_t)shader;
   function[6] = (uintptr_t)impl;
   impl[NIR_IMPL_FUNCTION / WORD] = (uintptr_t)function;
   heap_list(&impl[6]);
   heap_append(&impl[6], block);
   heap_list(&block[NIR_BLOCK_INSTRUCTIONS / WORD]);
   heap_append(&block[NIR_BLOCK_INSTRUCTIONS / WORD], phi);
   source[2] = (uintptr_t)block;
   source[3] = (uintptr_t)phi;
   if (build.phi_sources) {
      heap_list(&phi[build.phi_sources]);
      heap_append(&phi[build.phi_sources], source);
   }
   return (struct nir){shader, source, add_instruction(build, shader, block, ALU)};
}

static void
expect_understood(const struct graph *graph, struct nir nir)
{
   assert_string_equal(heap_type(nir.shader), "nir_shader");
   assert_int_equal(graph_owner(graph, heap_object(nir.shader))->state, OWNER_AT_REST);
   assert_string_equal(heap_type(nir.phi_source), "nir_phi_src");
   assert_true(heap_object(nir.phi_source)->marks & OBJECT_CONTAINED);
   assert_string_equal(heap_type(nir.removed), "nir_alu_instr");
   assert_false(heap_object(nir.removed)->marks & OBJECT_CONTAINED);
}

static void
two_builds_in_one_process_are_both_read(void **state)
{
   (void)state;
   const struct nir one = make_nir((struct build){30, 2, 5}),
                    other = make_nir((struct build){44, 4, 12});
   const struct graph *graph = heap_decode();

   expect_understood(graph, one);
   expect_understood(graph, other);
}

static void
a_phi_whose_sources_are_not_found_is_not_judged(void **state)
{
   (void)state;
   const struct nir nir = make_nir((struct build){30, 2, 0});
   const struct graph *graph = heap_decode();

   assert_int_equal(graph_owner(graph, heap_object(nir.shader))->state, OWNER_UNREADABLE);
}

static void
a_hash_table_and_a_string_are_known_by_their_shape(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *table = heap_ralloc(NULL, 10), *entries = heap_ralloc(table, 3 * 13);
   char *text = (char *)heap_ralloc(table, 16 / WORD);
   table[0] = (uintptr_t)entries;
   memcpy(&table[4], (uint32_t[]){13, 11}, 8);
   memcpy(text, "a string", sizeof("a string"));

   heap_decode();
   assert_string_equal(heap_type(table), "hash_table");
   assert_string_equal(heap_type(entries), "hash_entry");
   assert_string_equal(heap_type(text), "string");
}

static void
a_version_keeps_what_says_that_it_is_no_release(void **state)
{
   static const char *const cases[][3] = {
      {"4.5 (Core Profile) Mesa 24.1.0-devel (git-9820c4b12f)", "Mesa 24.1.0-devel", "9820c4b12f"},
      {"OpenGL ES 3.2 Mesa 25.0.0-rc2", "Mesa 25.0.0-rc2", ""},
      {"4.6 Mesa 24.2.8-1ubuntu1~24.04.1", "Mesa 24.2.8", ""},
      {"4.6 Mesa unknown", "", ""},
   };

   for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
      heap_begin_module();
      memcpy(heap_malloc(100), cases[i][0], strlen(cases[i][0]) + 1);
      const struct graph *graph = heap_decode();
      assert_string_equal(graph->compiler, cases[i][1]);
      assert_string_equal(graph->compiler_commit, cases[i][2]);
      heap_end(state);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(two_builds_in_one_process_are_both_read, heap_end),
      cmocka_unit_test_teardown(a_phi_whose_sources_are_not_found_is_not_judged, heap_end),
      cmocka_unit_test_teardown(a_hash_table_and_a_string_are_known_by_their_shape, heap_end),
      cmocka_unit_test(a_version_keeps_what_says_that_it_is_no_release),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
