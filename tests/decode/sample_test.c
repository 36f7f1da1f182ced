/* Types for single blocks, with no census before. */
#include "heap.h"

enum {
   SLAB_CONTROL = 64,
   SLOT = 96,
   SLOTS = 300,
};

/* As Mesa 22.3 lays one out: the object follows a header of 4 bytes. Returns the object. */
static char *
add_slot(uintptr_t *slab, const uintptr_t *block, uintptr_t after_block)
{
   char *slot = (char *)slab[1];

   memcpy(slot, &(uint32_t){(slot - (char *)slab) | (SLOT / 32 - 1) << 16 | 1 << 24}, 4);
   memcpy(slot + 4 + 2 * WORD, (uintptr_t[]){(uintptr_t)block, after_block}, 2 * WORD);
   slab[1] += SLOT;
   ((uint32_t *)slab)[SLAB_CONTROL / 4 - (WORD == 8 ? 2 : 3)]++;
   return slot + 4;
}

static void
a_slab_is_read_without_its_shader(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *shader = heap_ralloc(NULL, 60), *context = heap_ralloc(shader, 66);
   uintptr_t *block = heap_ralloc(shader, 20);
   uintptr_t *slab = heap_ralloc(context, (SLAB_CONTROL + SLOTS * SLOT) / WORD);

   context[0] = context[1] = slab[0] = (uintptr_t)context;
   slab[1] = (uintptr_t)slab + SLAB_CONTROL;
   const char *alu = add_slot(slab, block, 0), *phi = add_slot(slab, block, 8 | 1 << 8);
   const char *source = add_slot(slab, block, (uintptr_t)phi | 1 << 20);
   heap_sample(slab, 0);
   assert_string_equal(heap_type(alu), "nir_alu_instr");
   assert_string_equal(heap_type(phi), "nir_phi_instr");
   assert_string_equal(heap_type(source), "nir_phi_src");
}

static void
a_tree_is_loaded_only_as_far_as_there_is_room(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *root = heap_ralloc(NULL, 0), *table = heap_ralloc(root, 9);
   uintptr_t *entries = heap_ralloc(root, 7 * 3ul);

   table[0] = (uintptr_t)entries;
   memcpy(&table[4], (uint32_t[]){7, 5}, 8);
   entries[0] = entries[1] = entries[2] = 1;
   for (int i = 0; i < 100; i++)
      heap_ralloc(root, 4);

   assert_false(heap_sample(entries, 50));
   assert_string_equal(heap_type(entries), "");
   assert_true(heap_sample(entries, 200));
   assert_string_equal(heap_type(entries), "hash_entry");
}

static void
large_entries_need_no_table(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *root = heap_ralloc(NULL, 0), *entries = heap_ralloc(root, 283 * 2ul);
   uintptr_t *longer = heap_ralloc(root, 284 * 2ul);

   entries[4] = 0x9e3779b9;
   entries[5] = (uintptr_t)root;
   heap_sample(entries, 0);
   assert_string_equal(heap_type(entries), "set_entry");
   heap_sample(longer, 0);
   assert_string_equal(heap_type(longer), "");
   entries[5] = 0;
   heap_sample(entries, 0);
   assert_string_equal(heap_type(entries), "");
}

static void
a_vector_on_the_stack_leads_to_those_inside_it(void **state)
{
   (void)state;
   uintptr_t *outer = heap_new_in("app", 3 * WORD), *inner = heap_new_in("app", 400 * WORD);
   volatile uintptr_t fields[] = {(uintptr_t)outer, (uintptr_t)&outer[3], (uintptr_t)&outer[3]};

   outer[0] = outer[1] = (uintptr_t)inner;
   outer[2] = (uintptr_t)&inner[400];
   heap_sample(inner, 0);
   assert_string_equal(heap_type(inner), "");
   heap_sample_with_holders(inner);
   assert_int_equal(fields[0], (uintptr_t)outer);
   assert_string_equal(heap_type(outer), "std::vector");
   assert_string_equal(heap_type(inner), "std::vector");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(a_slab_is_read_without_its_shader, heap_end),
      cmocka_unit_test_teardown(a_tree_is_loaded_only_as_far_as_there_is_room, heap_end),
      cmocka_unit_test_teardown(large_entries_need_no_table, heap_end),
      cmocka_unit_test_teardown(a_vector_on_the_stack_leads_to_those_inside_it, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
