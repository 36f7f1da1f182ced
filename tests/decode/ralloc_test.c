/* ralloc's trees, and the graph's validator. */
#include "heap.h"

#include "census/validate.h"
#include "decode/ralloc/links.h"

static void
children_are_found_and_plain_blocks_are_left(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *root = heap_ralloc(NULL, 2), *child = heap_ralloc(root, 4);
   uintptr_t *lone_root = heap_ralloc(NULL, 0), *plain = heap_malloc(64);
   plain[LINK_PARENT] = (uintptr_t)root - FULL_HEADER;

   const struct graph *graph = heap_decode();
   assert_ptr_equal(graph_parent(graph, heap_object(child)), heap_object(root));
   assert_int_equal(object_length(heap_object(child)), 4 * WORD);
   assert_string_equal(heap_type(lone_root), "ralloc context");
   assert_false(heap_object(plain)->is_ralloc);
   assert_int_equal(heap_object(plain)->parent, 0);
}

static void
a_cycle_is_cut(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *top = heap_ralloc(NULL, 2), *bottom = heap_ralloc(heap_ralloc(top, 2), 2);
   for (int i = 0; i < 20; i++)
      heap_ralloc(top, 2);
   (top - FULL_HEADER / WORD)[LINK_PARENT] = (uintptr_t)bottom - FULL_HEADER;

   const struct graph *graph = heap_decode();
   assert_int_equal(graph->notes.count, 1);
   assert_ptr_equal(graph_root(graph, heap_object(top)), graph_root(graph, heap_object(bottom)));
}

static void
the_validator_notices_damage(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *root = heap_ralloc(NULL, 2), *child = heap_ralloc(root, 4);
   struct graph *graph = heap_decode();
   struct object *object = heap_object(child);
   const struct object whole = *object;

   for (int damage = 0; damage < 5; damage++) {
      assert_null(validate_graph(graph));
      object->size -= damage == 0;
      object->owner = damage == 1 ? 0 : object->owner;
      object->parent = damage == 2 ? graph_id(graph, object) : object->parent;
      object->form = damage == 3 ? FORM_NAME : damage == 4 ? FORM_CONTAINER : FORM_SINGLE;
      assert_non_null(validate_graph(graph));
      *object = whole;
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(children_are_found_and_plain_blocks_are_left, heap_end),
      cmocka_unit_test_teardown(a_cycle_is_cut, heap_end),
      cmocka_unit_test_teardown(the_validator_notices_damage, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
