/* The back ends that keep lists of instructions, in many layouts. Each case has a near miss. */
#include "shape.h"

enum {
   LINKS,
   OPERANDS,
   OTHER_FIELDS,
   LIST_LENGTH = 20,
};

static struct shape
instruction_shape(void)
{
   return shape_of(0, 2 * WORD, WORD, 4 * WORD);
}

static uintptr_t *
new_list(uintptr_t *context)
{
   uintptr_t *list = heap_ralloc(context, 4);
   heap_list(list);
   return list;
}

static uintptr_t *
new_member(uintptr_t *list, uintptr_t *context)
{
   uintptr_t *node = heap_ralloc(context, 2);
   heap_append(list, node);
   return node;
}

/* Its operands follow it. `list` can be NULL. */
static char *
make_node(void *node, const struct shape *shape, uintptr_t *list)
{
   shape_point(node, shape->at[OPERANDS], (char *)node + shape->end);
   shape_set(node, shape->end, 0x80000001);
   if (list)
      heap_append(list, shape_field(node, shape->at[LINKS]));
   return node;
}

static void
instructions_are_on_a_list_and_point_to_their_operands(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = instruction_shape();
      uintptr_t *context = heap_ralloc(NULL, 0), *list = new_list(context);
      const char *removed = make_node(shape_new(context, shape.end + 32), &shape, NULL),
                 *last = NULL;
      const uintptr_t *other = shape_new(context, shape.end + 32);

      for (int i = 0; i < LIST_LENGTH; i++)
         last = make_node(shape_new(context, shape.end + 32), &shape, list);
      heap_decode();
      assert_string_equal(heap_type(last), "back-end instruction");
      assert_string_equal(heap_type(removed), "back-end instruction");
      assert_string_equal(heap_type(other), "");
   }
}

/* As util/list.h does, whose nodes have the previous one first. `head` starts as zeros. */
static void
append_to_ring(uintptr_t *head, uintptr_t *node)
{
   uintptr_t *last = head[0] ? (uintptr_t *)head[0] : head;

   node[0] = (uintptr_t)last;
   node[1] = (uintptr_t)head;
   head[0] = last[1] = (uintptr_t)node;
}

/* Its words are links, a pointer to its operands, a note, and one operand, which points back. */
static uintptr_t *
new_instruction(uintptr_t *context, uintptr_t *ring)
{
   uintptr_t *instruction = heap_ralloc(context, 6), *operand = heap_ralloc(context, 4);

   append_to_ring(ring, instruction);
   instruction[2] = (uintptr_t)&instruction[4];
   instruction[4] = (uintptr_t)operand;
   operand[2] = (uintptr_t)instruction;
   return instruction;
}

static void
blocks_and_operands_are_known_by_their_instructions(void **state)
{
   (void)state;
   shape_begin_release(0);
   uintptr_t *context = heap_ralloc(NULL, 2), *last = NULL, *block = NULL;
   for (int i = 0; i < 3; i++) {
      append_to_ring(context, block = heap_ralloc(context, 10));
      for (int j = 0; j < LIST_LENGTH; j++)
         last = new_instruction(context, block + 4);
   }
   const uintptr_t *live = heap_ralloc(block, 200);
   uintptr_t *source = heap_ralloc(context, 4), *note = heap_ralloc(context, 4);
   uintptr_t *scheduler = heap_ralloc(context, 10);
   source[1] = last[4];
   note[2] = (uintptr_t)last;
   last[3] = (uintptr_t)note;
   new_instruction(context, scheduler + 4);

   heap_decode();
   assert_string_equal(heap_type(block), "back-end block");
   assert_string_equal(heap_type(live), "back-end block data");
   assert_string_equal(heap_type((void *)last[4]), "back-end operand");
   assert_string_equal(heap_type(source), "back-end operand");
   assert_string_equal(heap_type(note), "");
   assert_string_equal(heap_type(scheduler), "");

   heap_sample(live, 0);
   assert_string_equal(heap_type(live), "back-end block data");
   heap_sample(source, 0);
   assert_string_equal(heap_type(source), "back-end operand");
}

static void
other_lists_have_no_instructions(void **state)
{
   enum {
      INLINE_NAME,
      EMPTY_STORAGE,
      EMPTY_LIST,
      NOTE_ON_A_NODE,
      LIST_OF_ITS_OWN,
      CHILD_BEHIND_IT,
      KINDS
   };
   (void)state;
   for (int kind = 0; kind < KINDS; kind++, heap_end(NULL)) {
      shape_begin_release(0);
      const struct shape shape = instruction_shape();
      uintptr_t *context = heap_ralloc(NULL, 0), *list = new_list(context);
      uintptr_t *noted = new_list(context);
      char *nodes[LIST_LENGTH];

      for (int i = 0; i < LIST_LENGTH; i++) {
         char *node = nodes[i] = make_node(shape_new(context, shape.end + 32), &shape, list);
         if (kind == INLINE_NAME)
            strcpy(node + shape.end, "colour");
         else if (kind == EMPTY_STORAGE)
            shape_set(node, shape.end, i % 8 == 0);
         else if (kind == NOTE_ON_A_NODE)
            shape_point(node, shape.at[OTHER_FIELDS], new_member(noted, context));
         else if (kind == CHILD_BEHIND_IT)
            shape_point(node, shape.at[OPERANDS], heap_ralloc((uintptr_t *)node, 2));
         else
            heap_list(shape_field(node, shape.at[kind == EMPTY_LIST ? OPERANDS : OTHER_FIELDS]));
      }
      heap_decode();
      for (int i = 0; i < LIST_LENGTH; i++)
         assert_string_equal(heap_type(nodes[i]), "");
   }
}

static void
a_class_with_a_vtable_is_no_instruction(void **state)
{
   (void)state;
   shape_begin_release(0);
   const struct shape shape = shape_of(WORD, 2 * WORD, WORD, 4 * WORD);
   const size_t size = shape.end + 32;
   uintptr_t *context = heap_ralloc(NULL, 0), *list = new_list(context);
   char *buffer = (char *)shape_new(context, 2 * size * LIST_LENGTH);

   for (size_t i = 0; i < LIST_LENGTH; i++)
      *(uintptr_t *)make_node(buffer + i * size, &shape, list) = (uintptr_t)new_list;
   heap_decode();
   assert_string_equal(heap_type(buffer), "");
}

static void
a_buffer_of_plain_list_nodes_has_no_instructions(void **state)
{
   (void)state;
   shape_begin_release(0);
   uintptr_t *context = heap_ralloc(NULL, 0), *buffer = heap_ralloc(context, 9 * 40ul);

   for (uintptr_t *node = buffer + 9; node < buffer + 9 * 40ul; node += 9) {
      node[0] = (uintptr_t)(node - 9);
      node[-8] = (uintptr_t)node;
   }
   heap_decode();
   assert_string_equal(heap_type(buffer), "");
}

static void
an_fs_inst_has_a_destructor_and_sources_from_new(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = instruction_shape();
      uintptr_t *context = heap_ralloc(NULL, 0), *list = new_list(context);
      uintptr_t *instruction = NULL, *sources = NULL;

      for (int i = 0; i < LIST_LENGTH; i++) {
         instruction = shape_new(context, shape.end + 4);
         make_node(instruction, &shape, list);
         heap_set_destructor(instruction);
         shape_point(instruction, shape.at[OPERANDS], sources = heap_new_in("iris", 72));
      }
      heap_decode();
      assert_string_equal(heap_type(instruction), "fs_inst");
      assert_string_equal(heap_type(sources), "fs_reg");
      heap_sample(instruction, 0);
      assert_string_equal(heap_type(sources), "fs_reg");
   }
}

static void
a_scheduler_has_a_node_for_each_instruction_in_a_buffer(void **state)
{
   (void)state;
   for_each_release(release)
   {
      const struct shape shape = instruction_shape(), node = shape_of(0, WORD, WORD, 4);
      const size_t size = shape.end + 32;
      uintptr_t *context = heap_ralloc(NULL, 0), *list = new_list(context), *edges = NULL;
      char *buffer = (char *)shape_new(context, 2 * size * LIST_LENGTH);
      char *nodes = (char *)shape_new(context, node.end * LIST_LENGTH);
      char *table = (char *)shape_new(context, node.end * LIST_LENGTH);

      for (size_t i = 0; i < LIST_LENGTH; i++) {
         shape_point(nodes, i * node.end + node.at[0], make_node(buffer + i * size, &shape, list));
         shape_point(nodes, i * node.end + node.at[1], edges = heap_ralloc(context, 8));
         shape_point(edges, 0, nodes + (i + 1) % LIST_LENGTH * node.end);
         shape_point(table, i * node.end, buffer + i * size);
      }
      heap_decode();
      assert_string_equal(heap_type(buffer), "back-end instruction buffer");
      assert_string_equal(heap_type(nodes), "schedule_node");
      assert_string_equal(heap_type(edges), "schedule_node data");
      assert_string_equal(heap_type(table), "");
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(instructions_are_on_a_list_and_point_to_their_operands, heap_end),
      cmocka_unit_test_teardown(blocks_and_operands_are_known_by_their_instructions, heap_end),
      cmocka_unit_test_teardown(other_lists_have_no_instructions, heap_end),
      cmocka_unit_test_teardown(a_class_with_a_vtable_is_no_instruction, heap_end),
      cmocka_unit_test_teardown(a_buffer_of_plain_list_nodes_has_no_instructions, heap_end),
      cmocka_unit_test_teardown(an_fs_inst_has_a_destructor_and_sources_from_new, heap_end),
      cmocka_unit_test_teardown(a_scheduler_has_a_node_for_each_instruction_in_a_buffer, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
