/* The containers of the C++ library, of LLVM and of the Vulkan loader. Each case has a near miss.
 */
#include "heap.h"

static uintptr_t *
new_block(size_t words)
{
   return heap_new_in("app", words * WORD);
}

static void
set_vector(uintptr_t *fields, const uintptr_t *storage, size_t used, size_t room)
{
   fields[0] = (uintptr_t)storage;
   fields[1] = (uintptr_t)(storage + used);
   fields[2] = (uintptr_t)(storage + room);
}

static void
a_vector_is_known_by_its_three_pointers(void **state)
{
   (void)state;
   uintptr_t *holder = heap_malloc_in("app", 9 * WORD), *storage = new_block(8);
   uintptr_t *larger = new_block(10), *from_c = heap_malloc_in("app", 8 * WORD);

   set_vector(&holder[0], storage, 5, 8);
   set_vector(&holder[3], larger, 5, 8);
   set_vector(&holder[6], from_c, 5, 8);
   heap_decode();
   assert_string_equal(heap_type(storage), "std::vector");
   assert_string_equal(heap_type(larger), "");
   assert_string_equal(heap_type(from_c), "");
}

static void
a_long_vector_of_vectors_is_searched_to_its_end(void **state)
{
   enum {
      COUNT = 1500
   };
   (void)state;
   uintptr_t *outer = new_block((size_t)3 * COUNT), *inner[COUNT];

   for (size_t i = 0; i < COUNT; i++)
      set_vector(&outer[3 * i], inner[i] = new_block(2), 1, 2);
   heap_decode();
   for (size_t i = 0; i < COUNT; i++)
      assert_string_equal(heap_type(inner[i]), "std::vector");
}

static void
a_tree_node_is_known_by_a_link_that_leads_back(void **state)
{
   (void)state;
   uintptr_t *header = heap_malloc_in("app", 6 * WORD), *other = heap_malloc_in("app", 6 * WORD);
   uintptr_t *root = new_block(5), *leaf = new_block(5), *only = new_block(5),
             *stray = new_block(5);

   root[0] = only[0] = 1;
   root[1] = (uintptr_t)header;
   root[3] = (uintptr_t)leaf;
   leaf[1] = stray[1] = (uintptr_t)root;
   only[1] = (uintptr_t)&other[1];
   other[2] = (uintptr_t)only;
   heap_decode();
   assert_string_equal(heap_type(root), "std::_Rb_tree_node");
   assert_string_equal(heap_type(leaf), "std::_Rb_tree_node");
   assert_string_equal(heap_type(only), "std::_Rb_tree_node");
   assert_string_equal(heap_type(stray), "");
}

static void
an_unordered_map_has_buckets_and_as_many_nodes_as_it_says(void **state)
{
   (void)state;
   uintptr_t *map = heap_malloc_in("app", 7 * WORD), *buckets = new_block(13);
   uintptr_t *first = new_block(2), *second = new_block(2), *beyond = new_block(2);

   memcpy(map, (uintptr_t[]){(uintptr_t)buckets, 13, (uintptr_t)first, 2}, 4 * WORD);
   memcpy(&map[4], &(float){1}, sizeof(float));
   first[0] = (uintptr_t)second;
   second[0] = (uintptr_t)beyond;
   heap_decode();
   assert_string_equal(heap_type(buckets), "std::_Hashtable buckets");
   assert_string_equal(heap_type(second), "std::_Hash_node");
   assert_string_equal(heap_type(beyond), "");
}

static void
llvm_shapes_count_only_in_llvm(void **state)
{
   (void)state;
   static const char *const libraries[] = {"/lib/libLLVM-15.so.1", "app"};
   uintptr_t *users[2], *buckets[2];

   for (size_t i = 0; i < 2; i++) {
      uintptr_t *map = heap_malloc_in(libraries[i], 4 * WORD);
      map[0] = (uintptr_t)(buckets[i] = heap_new_in(libraries[i], (size_t)64 * 16));
      memcpy(&map[1], (uint32_t[]){20, 3, 64}, 12);
      users[i] = heap_new_in(libraries[i], 16 * WORD);
      users[i][3] = users[i][7] = (uintptr_t)&users[i][8];
   }
   heap_decode();
   assert_string_equal(heap_type(users[0]), "llvm::User");
   assert_string_equal(heap_type(buckets[0]), "llvm::DenseMap");
   assert_string_equal(heap_type(users[1]), "");
   assert_string_equal(heap_type(buckets[1]), "");
}

static void
a_list_of_the_loader_has_its_size_before_it(void **state)
{
   (void)state;
   uintptr_t *holder = heap_malloc_in("/lib/libvulkan.so.1", 6 * WORD);
   uintptr_t *list = heap_malloc_in("/lib/libvulkan.so.1", 4000);
   uintptr_t *of_driver = heap_malloc_in("/lib/libvulkan_radeon.so", 4000);

   memcpy(holder, (uintptr_t[]){4000, 1, (uintptr_t)list, 4000, 1, (uintptr_t)of_driver}, 6 * WORD);
   heap_decode();
   assert_string_equal(heap_type(list), "Vulkan loader list");
   assert_string_equal(heap_type(of_driver), "");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(a_vector_is_known_by_its_three_pointers, heap_end),
      cmocka_unit_test_teardown(a_long_vector_of_vectors_is_searched_to_its_end, heap_end),
      cmocka_unit_test_teardown(a_tree_node_is_known_by_a_link_that_leads_back, heap_end),
      cmocka_unit_test_teardown(an_unordered_map_has_buckets_and_as_many_nodes_as_it_says,
                                heap_end),
      cmocka_unit_test_teardown(llvm_shapes_count_only_in_llvm, heap_end),
      cmocka_unit_test_teardown(a_list_of_the_loader_has_its_size_before_it, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
