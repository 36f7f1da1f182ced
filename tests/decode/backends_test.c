/* The back ends and drivers of Mesa, in many layouts. Each case has a near miss. */
#include "shape.h"

#include "recorder/census/compiler.h"
#include "recorder/stacks/modules.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `release` is being declared. */
#define for_each_release(release)                                                                  \
   for (unsigned release = 0;                                                                      \
        release < SHAPE_RELEASES / 3 && (shape_begin_release(release), true);                      \
        release++, heap_end(NULL))
/* NOLINTEND(bugprone-macro-parentheses) */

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
            table[function] = (uintptr_t)name_of;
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
      cmocka_unit_test_teardown(aco_instructions_are_counted_although_some_were_shortened,
                                heap_end),
      cmocka_unit_test_teardown(a_full_buffer_is_not_taken_for_one_with_a_longer_header, heap_end),
      cmocka_unit_test_teardown(a_header_with_one_more_number_is_not_guessed_at, heap_end),
      cmocka_unit_test_teardown(only_a_module_with_instructions_has_maps_and_writers, heap_end),
      cmocka_unit_test_teardown(instructions_are_on_a_list_and_point_to_their_operands, heap_end),
      cmocka_unit_test_teardown(blocks_and_operands_are_known_by_their_instructions, heap_end),
      cmocka_unit_test_teardown(other_lists_have_no_instructions, heap_end),
      cmocka_unit_test_teardown(a_buffer_of_plain_list_nodes_has_no_instructions, heap_end),
      cmocka_unit_test_teardown(an_fs_inst_has_a_destructor_and_sources_from_new, heap_end),
      cmocka_unit_test_teardown(a_scheduler_has_a_node_for_each_instruction_in_a_buffer, heap_end),
      cmocka_unit_test_teardown(an_ra_graph_has_a_bit_for_each_pair_of_nodes, heap_end),
      cmocka_unit_test_teardown(a_hash_table_has_values_and_a_set_has_none, heap_end),
      cmocka_unit_test_teardown(a_vulkan_device_shows_where_the_type_of_an_object_is, heap_end),
      cmocka_unit_test_teardown(a_gl_context_points_to_dispatch_tables, heap_end),
      cmocka_unit_test_teardown(a_pipe_context_has_methods_and_a_screen_that_has_too, heap_end),
      cmocka_unit_test_teardown(the_entries_of_a_pb_slab_are_as_many_as_it_says, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
