/* Mesa's tables and the objects of its drivers, in many layouts. Each case has a near miss. */
#include "shape.h"

#include "recorder/census/compiler.h"
#include "recorder/stacks/modules.h"

static void
an_ra_graph_has_a_bit_for_each_pair_of_nodes(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = shape_of(0, WORD, WORD, WORD, 4, 4);
      uintptr_t *graph = shape_new(NULL, shape.end), *list = heap_ralloc(graph, 8);
      const uintptr_t *nodes = shape_new(graph, 96 * (24 + release % 3 * 8ul));

      shape_point(graph, shape.at[0], nodes);
      shape_point(graph, shape.at[1], shape_new(graph, 96 * 95 / 2 / 8));
      shape_point(graph, shape.at[2], shape_new(graph, 96 * 4ul));
      shape_set(graph, shape.at[3], 70);
      shape_set(graph, shape.at[4], 96);
      heap_decode();
      assert_string_equal(heap_type(nodes), "ra_node");
      assert_string_equal(heap_type(list), "ra_graph data");

      heap_sample(list, 0);
      assert_string_equal(heap_type(list), "ra_graph data");
      shape_set(graph, shape.at[4], 128);
      heap_sample(list, 0);
      assert_string_equal(heap_type(list), "");
   }
}

/* A set's entries have two fields that are filled in, and a hash table's three. */
static uintptr_t *
make_table(uintptr_t *context, const struct shape *shape, size_t entry_words, size_t fields)
{
   uintptr_t *table = shape_new(context, shape->end),
             *entries = heap_ralloc(table, 13 * entry_words);

   shape_point(table, shape->at[0], entries);
   memcpy((char *)table + shape->at[1], (uint32_t[]){13, 11}, 8);
   for (size_t i = 0; i < fields; i++)
      entries[2 * entry_words + i] = 0x9e3779b9;
   return table;
}

static void
a_hash_table_has_values_and_a_set_has_none(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = shape_of(0, WORD, 8, 2 * WORD, WORD);
      const size_t padding = release % 3 == 2 ? 2 : 0;
      uintptr_t *context = heap_ralloc(NULL, 0);
      const uintptr_t *empty = make_table(context, &shape, 3 + padding, 0);
      const uintptr_t *table = make_table(context, &shape, 3 + padding, 3);
      const uintptr_t *set = make_table(context, &shape, 2 + padding, 2);

      heap_decode();
      assert_string_equal(heap_type(table), "hash_table");
      assert_string_equal(heap_type(empty), "hash_table");
      assert_string_equal(heap_type(set), padding ? "" : "set");
   }
}

static void
a_vulkan_device_shows_where_the_type_of_an_object_is(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = shape_of(WORD, 4, WORD, 4);
      uintptr_t *objects[3];

      for (int i = 0; i < 3; i++) {
         objects[i] = heap_malloc(2048);
         objects[i][0] = i ? 0x01CDC0DE : 0x7000000;
         shape_set(objects[i], shape.at[0], (uint32_t[]){3, 19, 26}[i]);
         shape_point(objects[i], shape.at[1], objects[0]);
         shape_set(objects[i], shape.at[2], 1);
      }
      heap_sample(objects[1], 0);
      assert_string_equal(heap_type(objects[1]), "VkPipeline");
      heap_sample(objects[0], 0);
      assert_string_equal(heap_type(objects[0]), "VkDevice");
      heap_sample(objects[2], 0);
      assert_string_equal(heap_type(objects[2]), "");
   }
}

static void
a_gl_context_points_to_dispatch_tables(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = shape_of(0, WORD, WORD, WORD);
      uintptr_t *context = heap_malloc(20000), *other = heap_malloc(20000);

      for (int i = 0; i < 2; i++) {
         uintptr_t *table = heap_malloc(1024 * WORD);
         for (int function = 0; function < 1024; function++)
            table[function] = (uintptr_t)make_table;
         shape_point(context, shape.at[i], table);
         shape_point(other, shape.at[i], i ? context : table);
      }
      heap_decode();
      heap_sample(context, 0);
      assert_string_equal(heap_type(context), "gl_context");
      heap_sample(other, 0);
      assert_string_equal(heap_type(other), "");
   }
}

static void
a_pipe_context_has_methods_and_a_screen_that_has_too(void **state)
{
   (void)state;
   shape_begin_release(0);
   uintptr_t *screen = heap_ralloc(NULL, 128), *context = heap_ralloc(screen, 4096);
   uintptr_t *device = heap_malloc(4096 * WORD), *table = heap_malloc(4096 * WORD);

   modules_get(compiler_module_of(blocks_read((uintptr_t)device).site))->range =
      (struct range){100, 200};
   for (int i = 8; i < 128; i++)
      screen[i] = context[i] = device[i] = table[i] = 150;
   context[1] = device[1] = (uintptr_t)screen;
   device[2] = (uintptr_t)device;
   heap_decode();
   heap_decode();
   assert_string_equal(heap_type(context), "pipe_context");
   assert_string_equal(heap_type(device), "");
   assert_string_equal(heap_type(table), "");
}

static void
the_entries_of_a_pb_slab_are_as_many_as_it_says(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = shape_of(0, 2 * WORD, WORD, 2 * WORD);
      char *entries = (char *)heap_malloc(500 * shape.end);
      uintptr_t *slab = heap_malloc(64 * WORD), *before = slab + 8;

      for (char *entry = entries; entry < entries + 500 * shape.end; entry += shape.end) {
         uintptr_t *links = shape_field(entry, shape.at[0]);
         links[0] = (uintptr_t)before;
         before[1] = (uintptr_t)links;
         before = links;
         shape_point(entry, shape.at[1], slab);
      }
      slab[2 + release % 4] = 500;
      heap_decode();
      heap_sample(entries, 0);
      assert_string_equal(heap_type(entries), "pb_slab_entry");
      slab[2 + release % 4] = 499;
      heap_sample(entries, 0);
      assert_string_equal(heap_type(entries), "");
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(an_ra_graph_has_a_bit_for_each_pair_of_nodes, heap_end),
      cmocka_unit_test_teardown(a_hash_table_has_values_and_a_set_has_none, heap_end),
      cmocka_unit_test_teardown(a_vulkan_device_shows_where_the_type_of_an_object_is, heap_end),
      cmocka_unit_test_teardown(a_gl_context_points_to_dispatch_tables, heap_end),
      cmocka_unit_test_teardown(a_pipe_context_has_methods_and_a_screen_that_has_too, heap_end),
      cmocka_unit_test_teardown(the_entries_of_a_pb_slab_are_as_many_as_it_says, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
