/* The containers of C++, Rust, LLVM, Mesa and the Vulkan loader. Each case has a near miss. */
#include "shape.h"

#include <stdio.h>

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

/* A library of which nothing has been learned. */
static const char *
new_library(const char *prefix)
{
   static char names[4 * SHAPE_RELEASES][32];
   static unsigned count;

   snprintf(names[count], sizeof(names[count]), "/lib/%s-%u.so", prefix, count);
   return names[count++];
}

static uintptr_t *
make_user(const char *library, const struct shape *use, size_t operands)
{
   uintptr_t *block = heap_new_in(library, operands * use->end + 8 * WORD);

   for (size_t i = 0; i < operands; i++)
      shape_point(block, i * use->end + use->at[3], (char *)block + operands * use->end);
   return block;
}

static void
llvm_shapes_count_only_in_llvm(void **state)
{
   (void)state;
   for (unsigned release = 0; release < SHAPE_RELEASES; release++, heap_end(NULL)) {
      shape_begin_release(release);
      const bool is_llvm = release % 8 != 7;
      const char *library = new_library(is_llvm ? "libLLVM" : "app");
      const struct shape use = shape_of(0, WORD, WORD, WORD, WORD);
      uintptr_t *of_three = make_user(library, &use, 3), *of_one = make_user(library, &use, 1);
      uintptr_t *owner = heap_malloc_in(library, 32 * WORD);
      uintptr_t *buckets = heap_new_in(library, 64 * 16ul),
                *object = heap_new_in(library, 64 * 16ul);
      uintptr_t *slab = heap_new_in(library, 4096), *stray = heap_new_in(library, 8192);

      buckets[4] = -(uintptr_t)4096;
      owner[2] = (uintptr_t)buckets;
      owner[10] = (uintptr_t)object;
      owner[release % 2 ? 0 : 4] = owner[12] = 64;
      owner[18] = (uintptr_t)slab;
      owner[release % 2 ? 15 : 20] = (uintptr_t)slab + 4096;
      owner[28] = (uintptr_t)stray;
      heap_sample(of_three, 0);
      heap_decode();
      assert_string_equal(heap_type(of_three), is_llvm ? "llvm::User" : "");
      assert_string_equal(heap_type(of_one), is_llvm ? "llvm::User" : "");
      assert_string_equal(heap_type(buckets), is_llvm ? "llvm::DenseMap" : "");
      assert_string_equal(heap_type(slab), is_llvm ? "llvm::BumpPtrAllocator slab" : "");
      assert_string_equal(heap_type(object), "");
      assert_string_equal(heap_type(stray), "");
   }
}

static void
a_dynarray_has_its_context_and_capacity_in_any_order(void **state)
{
   static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                   {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
   (void)state;
   for (size_t i = 0; i < 6; i++, heap_end(NULL)) {
      heap_begin_module();
      uintptr_t *context = heap_ralloc(NULL, 16), *arrays[2];

      for (size_t j = 0; j < 2; j++) {
         context[8 * j + orders[i][0]] = (uintptr_t)context;
         context[8 * j + orders[i][1]] = (uintptr_t)(arrays[j] = heap_ralloc(context, 128 / WORD));
         context[8 * j + orders[i][2]] = j ? 64 : 128;
      }
      heap_decode();
      assert_string_equal(heap_type(arrays[0]), "util_dynarray");
      assert_string_equal(heap_type(arrays[1]), "");
   }
}

/* Of 32 buckets of 8 bytes. With `period` 16, it is an array of equal records instead. */
static uintptr_t *
make_rust_table(const char *library, size_t period)
{
   enum {
      SIZE = 32 * 8 + 32 + 16
   };
   uint8_t *table = (uint8_t *)heap_malloc_in(library, SIZE);

   for (size_t i = 0; i < SIZE; i++)
      table[i] = i % 2 ? 0xff : 3 * (i % period);
   return (uintptr_t *)table;
}

static void
vecs_and_boxes_need_a_module_with_a_rust_hash_table(void **state)
{
   static const int orders[][3] = {{0, 1, 2}, {1, 0, 2}, {2, 1, 0}, {1, 0, 2}};
   (void)state;
   for (size_t i = 0; i < 4; i++, heap_end(NULL)) {
      const bool is_rust = i < 3;
      const char *library = new_library("nvk");
      const uintptr_t *table = make_rust_table(library, is_rust ? 32 : 16);
      const uintptr_t *records = make_rust_table(library, 16);
      uintptr_t *owner = heap_malloc_in(library, 3 * WORD),
                *vec = heap_malloc_in(library, 8 * WORD);

      owner[orders[i][0]] = (uintptr_t)vec;
      owner[orders[i][1]] = 8;
      owner[orders[i][2]] = 5;
      for (size_t element = 0; element < 6; element++)
         vec[element] = (uintptr_t)heap_malloc_in(library, 224);
      heap_decode();
      assert_string_equal(heap_type(table), is_rust ? "Rust HashMap" : "");
      assert_string_equal(heap_type(records), "");
      assert_string_equal(heap_type(vec), is_rust ? "Rust Vec" : "");
      assert_string_equal(heap_type((void *)vec[4]), is_rust ? "Rust Box" : "");
      assert_string_equal(heap_type((void *)vec[5]), "");
   }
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
      cmocka_unit_test_teardown(a_dynarray_has_its_context_and_capacity_in_any_order, heap_end),
      cmocka_unit_test_teardown(vecs_and_boxes_need_a_module_with_a_rust_hash_table, heap_end),
      cmocka_unit_test_teardown(a_list_of_the_loader_has_its_size_before_it, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
