/* ACO, Intel's back end and Vulkan's objects. */
#include "heap.h"

#include "recorder/census/rows.h"

enum {
   BUFFER_DATA = WORD + 8
};

static uintptr_t *
make_buffer(size_t size)
{
   uintptr_t *buffer = heap_malloc_in("radv", size);

   memcpy(&buffer[1], (uint32_t[]){0, size - BUFFER_DATA}, 8);
   return buffer;
}

/* Returns its 16-bit fields. */
static uint16_t *
add_instruction(uintptr_t *buffer, uint16_t format_bytes, uint16_t operands, uint16_t definitions)
{
   uint32_t *used = (uint32_t *)&buffer[1];
   uint16_t *fields = (uint16_t *)((char *)buffer + BUFFER_DATA + *used);

   fields[4] = 8 + format_bytes;
   fields[5] = operands;
   fields[6] = 4 + format_bytes + 8 * operands;
   fields[7] = definitions;
   *used += 16 + format_bytes + 8 * (operands + definitions);
   return fields;
}

static const struct object *
contents_of(const struct graph *graph, const uintptr_t *buffer)
{
   const struct object *block = graph_find_block(graph, (uintptr_t)buffer);

   assert_true(object_is_container(block));
   return graph_first_child(graph, block);
}

static void
instructions_are_counted_although_some_were_shortened(void **state)
{
   (void)state;
   uintptr_t *buffer = make_buffer(1 << 17);

   for (int i = 0; i < 1000; i++) {
      add_instruction(buffer, 4, 3, 1)[5]--;
      add_instruction(buffer, 0, 1, 2)[7]--;
   }
   const struct object *contents = contents_of(heap_decode(), buffer);
   assert_string_equal(types_get(contents->type)->name, "aco::Instruction");
   assert_int_equal(object_count(contents), 2000);
   assert_int_equal(contents->size, 1000 * (52 + 40));
}

static void
other_buffers_have_no_instructions(void **state)
{
   (void)state;
   uintptr_t *nodes = make_buffer(4096), *overfull = make_buffer(4096);

   *(uint32_t *)&nodes[1] = 64;
   *(uint32_t *)&overfull[1] = 4096;
   const struct graph *graph = heap_decode();
   assert_string_equal(types_get(contents_of(graph, nodes)->type)->name, "aco::map nodes");
   assert_false(object_is_container(graph_find_block(graph, (uintptr_t)overfull)));
}

static void
a_table_of_writers_needs_a_module_with_instructions(void **state)
{
   (void)state;
   uintptr_t *ours = heap_new_in("radv", 3 * 4096ul), *theirs = heap_new_in("app", 3 * 4096ul);

   add_instruction(make_buffer(1 << 16), 4, 2, 1);
   *(uint32_t *)ours = *(uint32_t *)theirs = UINT32_MAX;
   heap_decode();
   assert_string_equal(heap_type(ours), "aco::Idx_array");
   assert_string_equal(heap_type(theirs), "");
}

static uintptr_t *
make_fs_inst(uintptr_t *context, const uintptr_t *sources, unsigned count)
{
   uintptr_t *instruction = heap_ralloc(context, 112 / WORD);

   heap_set_destructor(instruction);
   instruction[4] = 16;
   instruction[112 / WORD - 2] = (uintptr_t)sources;
   instruction[112 / WORD - 1] = count;
   return instruction;
}

static void
an_fs_inst_has_room_for_its_sources(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *context = heap_ralloc(NULL, 0), *sources = heap_new_in("iris", 72);
   uintptr_t *instruction = make_fs_inst(context, sources, 2);
   uintptr_t *other = make_fs_inst(context, heap_new_in("iris", 72), 9);

   heap_decode();
   assert_string_equal(heap_type(instruction), "fs_inst");
   assert_string_equal(heap_type(sources), "fs_reg");
   assert_string_equal(heap_type(other), "");

   heap_sample(instruction, 0);
   assert_string_equal(heap_type(sources), "fs_reg");
}

static void
an_ra_graph_is_the_context_of_its_nodes(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *graph = heap_ralloc(NULL, 16), *nodes = heap_ralloc(graph, 32 * 6ul);
   uintptr_t *list = heap_ralloc(graph, 8);

   graph[1] = (uintptr_t)nodes;
   memcpy(&graph[3], (uint32_t[]){20, 32}, 8);
   nodes[0] = (uintptr_t)graph;
   heap_decode();
   assert_string_equal(heap_type(nodes), "ra_node");
   assert_string_equal(heap_type(list), "ra_graph data");

   heap_sample(list, 0);
   assert_string_equal(heap_type(list), "ra_graph data");
   nodes[0] = 0;
   heap_sample(list, 0);
   assert_string_equal(heap_type(list), "");
}

static void
a_vulkan_object_has_the_magic_number_and_a_known_type(void **state)
{
   (void)state;
   uintptr_t *pipeline = heap_malloc_in("radv", 64), *unknown = heap_malloc_in("radv", 64);

   pipeline[0] = unknown[0] = 0x01CDC0DE;
   pipeline[1] = 19;
   unknown[1] = 26;
   heap_decode();
   assert_string_equal(heap_type(pipeline), "VkPipeline");
   assert_string_equal(heap_type(unknown), "");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(instructions_are_counted_although_some_were_shortened, heap_end),
      cmocka_unit_test_teardown(other_buffers_have_no_instructions, heap_end),
      cmocka_unit_test_teardown(a_table_of_writers_needs_a_module_with_instructions, heap_end),
      cmocka_unit_test_teardown(an_fs_inst_has_room_for_its_sources, heap_end),
      cmocka_unit_test_teardown(an_ra_graph_is_the_context_of_its_nodes, heap_end),
      cmocka_unit_test_teardown(a_vulkan_object_has_the_magic_number_and_a_known_type, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
