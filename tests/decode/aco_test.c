/* ACO's buffers, in many layouts. Each case has a near miss. */
#include "shape.h"

static const char *
name_of(const struct object *object)
{
   return object && object->type ? types_get(object->type)->name : "";
}

struct aco {
   struct shape header, instruction; /* before, used, room; opcode, operands, definitions */
   size_t operand_size;
};

static struct aco
aco_of(unsigned release)
{
   const size_t width = release % 4 < 2 ? 4 : WORD;
   return (struct aco){shape_of(0, WORD, width, width), shape_of(0, 8, 4, 4), release % 3 ? 12 : 8};
}

static void *
make_buffer(const struct aco *aco, size_t size, const void *before)
{
   void *buffer = heap_malloc(size);

   shape_point(buffer, aco->header.at[0], before);
   shape_set(buffer, aco->header.at[2], size - aco->header.end);
   return buffer;
}

/* Returns the length of its span of operands. */
static uint16_t *
add_instruction(const struct aco *aco, char *buffer, uint16_t operands, uint16_t definitions)
{
   uint32_t *used = (uint32_t *)(buffer + aco->header.at[1]);
   char *start = buffer + aco->header.end + *used;
   const size_t first = aco->instruction.end + (operands % 2 ? 4 : 0);
   const size_t second = first + operands * aco->operand_size;

   shape_set(start, aco->instruction.at[0], 900 + operands);
   shape_set(start, aco->instruction.at[1], (first - aco->instruction.at[1]) | operands << 16);
   shape_set(start, aco->instruction.at[2], (second - aco->instruction.at[2]) | definitions << 16);
   memset(start + first, 0xee, (operands + definitions) * aco->operand_size);
   *used += second + definitions * aco->operand_size;
   return (uint16_t *)(start + aco->instruction.at[1]) + 1;
}

static const struct object *
contents_of(const struct graph *graph, const void *buffer)
{
   return graph_first_child(graph, graph_find_block(graph, (uintptr_t)buffer));
}

static void
aco_instructions_are_counted_although_some_were_shortened(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct aco aco = aco_of(release);
      char *nodes = make_buffer(&aco, 4096, NULL), *buffer = make_buffer(&aco, 1 << 18, nodes);
      char *overfull = make_buffer(&aco, 4096, NULL);

      shape_set(nodes, aco.header.at[1], 64);
      shape_set(overfull, aco.header.at[1], 4096);
      for (int i = 0; i < 1000; i++) {
         *add_instruction(&aco, buffer, 3, 1) -= i > 20;
         add_instruction(&aco, buffer, 2, 2);
      }
      const struct graph *graph = heap_decode();
      assert_string_equal(name_of(contents_of(graph, buffer)), "aco::Instruction");
      assert_int_equal(object_count(contents_of(graph, buffer)), 2000);
      assert_int_equal(contents_of(graph, buffer)->size,
                       1000 * (2 * aco.instruction.end + 4 + 8 * aco.operand_size));
      assert_string_equal(name_of(contents_of(graph, nodes)), "aco::map nodes");
      assert_null(contents_of(graph, overfull));
   }
}

static void
a_full_buffer_is_not_taken_for_one_with_a_longer_header(void **state)
{
   (void)state;
   shape_begin_release(0);
   const struct aco aco = aco_of(0);
   char *buffer = make_buffer(&aco, 4096, NULL);

   for (int i = 0; i < 101; i++)
      add_instruction(&aco, buffer, 2, 1);
   assert_int_equal(object_count(contents_of(heap_decode(), buffer)), 101);
}

static void
a_header_with_one_more_number_is_not_guessed_at(void **state)
{
   (void)state;
   shape_begin_release(0);
   const struct aco aco = {shape_of(0, WORD, 4, 4, 4), shape_of(0, 8, 4, 4), 8};
   char *buffer = make_buffer(&aco, 4096, NULL);

   for (int i = 0; i < 20; i++)
      add_instruction(&aco, buffer, 2, 1);
   shape_set(buffer, aco.header.at[3], 7);
   assert_null(contents_of(heap_decode(), buffer));
}

static void
only_a_module_with_instructions_has_maps_and_writers(void **state)
{
   (void)state;
   shape_begin_release(0);
   const struct aco aco = aco_of(0);
   uintptr_t *ours = heap_new_in("radv", 3 * 4096ul), *theirs = heap_new_in("app", 3 * 4096ul);
   char *buffer = (char *)heap_malloc_in("radv", 4096), *arena = make_buffer(&aco, 4096, NULL);

   memcpy(buffer, arena, 4096);
   for (int i = 0; i < 20; i++)
      add_instruction(&aco, buffer, 2, 1);
   shape_set(arena, aco.header.at[1], 64);
   *(uint32_t *)ours = *(uint32_t *)theirs = UINT32_MAX;
   assert_null(contents_of(heap_decode(), arena));
   assert_string_equal(heap_type(ours), "aco::Idx_array");
   assert_string_equal(heap_type(theirs), "");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(aco_instructions_are_counted_although_some_were_shortened,
                                heap_end),
      cmocka_unit_test_teardown(a_full_buffer_is_not_taken_for_one_with_a_longer_header, heap_end),
      cmocka_unit_test_teardown(a_header_with_one_more_number_is_not_guessed_at, heap_end),
      cmocka_unit_test_teardown(only_a_module_with_instructions_has_maps_and_writers, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
