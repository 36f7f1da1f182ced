/* Linear buffers, GL's objects, GLSL IR and symbol tables, with their fields moved, padded and
 * reordered. */
#include "shape.h"

#include "recorder/census/not_understood.h"
#include "recorder/stacks/modules.h"

enum {
   LIST = 4 * WORD,
   FRAGMENT_SHADER = 0x8B30,
   NAME = 77,
};

/* The fields of each structure, in the order in which they are given to shape_of(). */
/* clang-format off */
enum { LINEAR_MINIMUM, LINEAR_USED, LINEAR_SIZE, LINEAR_LATEST, LINEAR_PARENT };
enum { OBJECT_MARK, OBJECT_STAGE, OBJECT_NAME, SHADER_SOURCE, SHADER_IR, SHADER_SYMBOLS };
enum { TABLE_FLAG, TABLE_C_TABLE, TABLE_ENTRIES };
enum { NODE_LINKS, NODE_KIND };
enum { VARIABLE_TYPE, VARIABLE_NAME };
/* clang-format on */

static void
expect_buffer(const struct graph *graph, const void *buffer, size_t control, size_t used)
{
   const struct object *block = graph_find_block(graph, (uintptr_t)buffer);

   assert_true(object_is_container(block));
   assert_int_equal(graph_container(graph, block)->control - block->payload, control);
   assert_int_equal(graph_container(graph, block)->used, used);
}

static size_t
buffer_size(unsigned release)
{
   return 256 << release % 5;
}

/* As up to Mesa 23.2. The last object has not been written to. */
static void
a_buffer_with_sizes_is_read_wherever_its_fields_are(void **state)
{
   for (unsigned release = 0; release < SHAPE_RELEASES; release++) {
      shape_begin_release(release);
      const struct shape control = shape_of(0, 4, 4, 4, WORD, WORD);
      uintptr_t *parent = shape_new(NULL, 0);
      uintptr_t *buffer = shape_new(parent, control.end + buffer_size(release));
      shape_set(buffer, control.at[LINEAR_USED], 8 + 24 + 8 + 40);
      shape_set(buffer, control.at[LINEAR_SIZE], buffer_size(release));
      shape_point(buffer, control.at[LINEAR_LATEST], buffer);
      shape_point(buffer, control.at[LINEAR_PARENT], parent);
      shape_set(buffer, control.end, 24);
      memset(shape_field(buffer, control.end + 8), 1, 24);
      shape_set(buffer, control.end + 8 + 24, 40);

      const struct graph *graph = heap_decode();
      expect_buffer(graph, buffer, control.end, 8 + 24 + 8 + 40);
      assert_int_equal(object_length(heap_object(shape_field(buffer, control.end + 40))), 40);
      heap_end(state);
   }
}

/* As from Mesa 23.3: one context that has outgrown its first buffer, and one that has not. */
static void
a_linear_context_is_read_wherever_its_fields_are(void **state)
{
   for (unsigned release = 0; release < SHAPE_RELEASES; release++) {
      shape_begin_release(release);
      const struct shape control = shape_of(0, 4, 4, 4, WORD);
      const size_t start = (control.end + 2 * WORD - 1) / (2 * WORD) * (2 * WORD);
      const size_t size = buffer_size(release);
      uintptr_t *contexts[2], *second = NULL, *root = shape_new(NULL, 0);
      for (size_t i = 0; i < 2; i++) {
         contexts[i] = shape_new(root, start + size);
         uintptr_t *latest =
            i ? second = shape_new(contexts[i], 2 * size) : shape_field(contexts[i], start);
         shape_set(contexts[i], control.at[LINEAR_MINIMUM], size);
         shape_set(contexts[i], control.at[LINEAR_USED], 120);
         shape_set(contexts[i], control.at[LINEAR_SIZE], size << i);
         shape_point(contexts[i], control.at[LINEAR_LATEST], latest);
         memset(latest, 1, 100);
      }
      memset(shape_field(contexts[1], start), 1, size - 16);

      const struct graph *graph = heap_decode();
      expect_buffer(graph, contexts[0], start, 120);
      expect_buffer(graph, contexts[1], start, size - 16);
      expect_buffer(graph, second, 0, 120);
      heap_end(state);
   }
}

static void
a_structure_with_a_growing_array_is_no_linear_context(void **state)
{
   (void)state;
   shape_begin_release(0);
   uintptr_t *holder = shape_new(shape_new(NULL, 0), 4000), *array = shape_new(holder, 2048);
   shape_point(holder, 8, array);
   memcpy(holder, (uint32_t[]){40, 2048}, 8);

   heap_decode();
   assert_false(object_is_container(heap_object(holder)));
   assert_false(object_is_container(heap_object(array)));
}

/* A gc slab of Mesa 22.3 points to its parent, and has any number where half of a pointer is. */
static void
a_tail_of_zeroes_is_no_run_of_objects(void **state)
{
   (void)state;
   shape_begin_release(0);
   uintptr_t *parent = shape_new(NULL, 0), *slab = shape_new(parent, 4096);
   shape_point(slab, 0, parent);
   shape_set(slab, 72, 4096 - 96);
   shape_set(slab, 104, 160);

   heap_decode();
   assert_false(object_is_container(heap_object(slab)));
}

/* A gc slab points to its context and to a free slot of its own. */
static void
the_high_half_of_a_pointer_is_no_size(void **state)
{
   (void)state;
   shape_begin_release(0);
   uintptr_t *context = shape_new(NULL, 0);
   const size_t room = (((uint64_t)(uintptr_t)context >> 32) + 15) / 16 * 16;
   if (room < 256)
      skip();
   uintptr_t *slab = shape_new(context, 64 + room);
   shape_point(slab, 0, context);
   shape_point(slab, WORD, shape_field(slab, 64));

   heap_decode();
   assert_false(object_is_container(heap_object(slab)));
}

/* The Itanium ABI's type information for a class, and the start of its vtable. */
struct class
{
   const void *kind_vtable, *name, *base;
   const void *offset_to_top, *type_info, *functions;
};

#define CLASS(self, kind, name, base)                                                              \
   {                                                                                               \
      &(kind).functions, name, base, NULL, &(self), NULL                                           \
   }
static const struct class plain = CLASS(plain, plain, "N10__cxxabiv117__class_type_infoE", NULL);
static const struct class derived =
   CLASS(derived, plain, "N10__cxxabiv120__si_class_type_infoE", NULL);
static const struct class instruction = CLASS(instruction, plain, "14ir_instruction", NULL);
static const struct class variable = CLASS(variable, derived, "11ir_variable", &instruction);
static const struct class branch = CLASS(branch, derived, "5ir_if", &instruction);
static const struct class use = CLASS(use, derived, "23ir_dereference_variable", &instruction);

struct glsl {
   struct shape shader, node, variable, operands;
   uintptr_t *gl_shader, *ir, *source, *table, *symbol, *hash_table, *entry;
   uintptr_t *used, *unused, *dead, *nested;
};

static uintptr_t *
add_node(const struct glsl *glsl, const struct class *class, uintptr_t *list)
{
   uintptr_t *node = shape_new(glsl->ir, glsl->variable.end + glsl->operands.end);

   shape_point(node, 0, &class->functions);
   if (list)
      heap_append(list, shape_field(node, glsl->node.at[NODE_LINKS]));
   return node;
}

static uintptr_t *
add_variable(const struct glsl *glsl, const char *name, uintptr_t *list)
{
   uintptr_t *node = add_node(glsl, &variable, list);

   shape_point(node, glsl->variable.at[VARIABLE_TYPE], &plain);
   if (name)
      shape_point(node, glsl->variable.at[VARIABLE_NAME],
                  memcpy(shape_new(node, 32), name, strlen(name)));
   return node;
}

static void
add_symbol_table(struct glsl *glsl)
{
   const struct shape table = shape_of(0, 1, WORD, WORD), c_table = shape_of(0, WORD, WORD);
   uintptr_t *entries = shape_new(NULL, 0), *symbols = heap_malloc(c_table.end);

   heap_set_destructor(glsl->table = shape_new(glsl->gl_shader, table.end));
   shape_point(glsl->gl_shader, glsl->shader.at[SHADER_SYMBOLS], glsl->table);
   shape_point(glsl->table, table.at[TABLE_C_TABLE], symbols);
   shape_point(glsl->table, table.at[TABLE_ENTRIES], entries);
   shape_point(symbols, c_table.at[0], glsl->hash_table = shape_new(NULL, 9 * WORD));
   shape_point(symbols, c_table.at[1], glsl->symbol = heap_malloc(6 * WORD));
   shape_point(glsl->entry = shape_new(entries, 4 * WORD), WORD, glsl->dead);
}

/* Three variables, of which one was removed, and if (gl_Color) { gl_Color; }. */
static struct glsl
make_glsl(unsigned release, bool has_names)
{
   static const char text[] = "void main() {}";
   struct glsl glsl;

   shape_begin_release(release);
   modules_refresh();
   glsl.shader = shape_of(0, 4, 4, 4, WORD, WORD, WORD);
   glsl.node = shape_of(WORD, 2 * WORD, 4);
   glsl.variable = shape_of(glsl.node.end, WORD, WORD);
   glsl.operands = shape_of(glsl.node.end, WORD, LIST);

   uintptr_t *shader = glsl.gl_shader = shape_new(NULL, glsl.shader.end + 16 * WORD);
   shape_set(shader, glsl.shader.at[OBJECT_MARK], FRAGMENT_SHADER);
   shape_set(shader, glsl.shader.at[OBJECT_STAGE], STAGE_FRAGMENT);
   shape_set(shader, glsl.shader.at[OBJECT_NAME], NAME);
   glsl.source = memcpy(heap_malloc(sizeof(text)), text, sizeof(text));
   shape_point(shader, glsl.shader.at[SHADER_SOURCE], glsl.source);
   heap_list(glsl.ir = shape_new(shader, LIST));
   shape_point(shader, glsl.shader.at[SHADER_IR], glsl.ir);

   glsl.used = add_variable(&glsl, has_names ? "gl_Color" : NULL, glsl.ir);
   glsl.unused = add_variable(&glsl, has_names ? "gl_FragCoord" : NULL, glsl.ir);
   glsl.dead = add_variable(&glsl, has_names ? "removed" : NULL, NULL);
   uintptr_t *choice = add_node(&glsl, &branch, glsl.ir);
   heap_list(shape_field(choice, glsl.operands.at[1]));
   shape_point(choice, glsl.operands.at[0], add_node(&glsl, &use, NULL));
   glsl.nested = add_node(&glsl, &use, shape_field(choice, glsl.operands.at[1]));
   shape_point(glsl.nested, glsl.operands.at[0], glsl.used);
   add_symbol_table(&glsl);
   return glsl;
}

static const struct graph *
decode_compile(void)
{
   static struct handle shader = {
      .id = 1, .kind = HANDLE_SHADER, .name = NAME, .stage = STAGE_FRAGMENT, .group = &shader};
   static union {
      struct sources list;
      char room[sizeof(struct sources) + sizeof(struct source)];
   } sources;

   sources.list.count = 1;
   sources.list.items[0] = (struct source){.unit = 1, .stage = STAGE_FRAGMENT, .shader = &shader};
   shader.sources = &sources.list;
   return heap_decode_span(SPAN_COMPILE, &shader);
}

static void
a_shader_with_glsl_ir_is_read_wherever_its_fields_are(void **state)
{
   const unsigned marks = OBJECT_CONTAINED | OBJECT_USED;

   for (unsigned release = 0; release < SHAPE_RELEASES; release++) {
      const struct glsl glsl = make_glsl(release, true);
      const struct graph *graph = decode_compile();
      const struct owner *owner = graph_owner(graph, heap_object(glsl.gl_shader));

      assert_string_equal(not_understood, "");
      assert_string_equal(heap_type(glsl.gl_shader), "gl_shader");
      assert_int_equal(owner->state, OWNER_AT_REST);
      assert_int_equal(owner->handle, 1);
      assert_string_equal(heap_type(glsl.source), "shader source");
      assert_int_equal(heap_object(glsl.used)->marks & marks, marks);
      assert_int_equal(heap_object(glsl.unused)->marks & marks, OBJECT_CONTAINED);
      assert_int_equal(heap_object(glsl.nested)->marks & marks, OBJECT_CONTAINED);
      assert_int_equal(heap_object(glsl.dead)->marks & marks, 0);
      assert_true(heap_object(glsl.unused)->roles & IRMEM_BUILTIN);
      assert_false(heap_object(glsl.dead)->roles & IRMEM_BUILTIN);

      assert_string_equal(heap_type(glsl.table), "glsl_symbol_table");
      assert_ptr_equal(graph_owner(graph, heap_object(glsl.entry)), owner);
      assert_ptr_equal(graph_owner(graph, heap_object(glsl.symbol)), owner);
      assert_ptr_equal(graph_owner(graph, heap_object(glsl.hash_table)), owner);
      heap_end(state);
   }
}

static void
glsl_ir_whose_names_are_not_found_is_not_judged(void **state)
{
   (void)state;
   const struct glsl glsl = make_glsl(0, false);
   const struct graph *graph = decode_compile();

   assert_int_equal(graph_owner(graph, heap_object(glsl.gl_shader))->state, OWNER_UNREADABLE);
   assert_non_null(strstr(not_understood, "names of GLSL variables"));
}

static void
a_program_is_found_wherever_its_fields_are(void **state)
{
   for (unsigned release = 0; release < SHAPE_RELEASES; release++) {
      shape_begin_release(release);
      const struct shape fields = shape_of(0, 4, 4, 4, 32 * WORD);
      uintptr_t *program = shape_new(NULL, fields.end), *other = shape_new(NULL, fields.end);
      shape_set(program, fields.at[OBJECT_MARK], 0x9999);
      shape_set(program, fields.at[OBJECT_NAME], NAME);
      shape_set(other, fields.at[OBJECT_STAGE], 0x9999);

      heap_decode_span(SPAN_LINK, &(struct handle){.kind = HANDLE_PROGRAM, .name = NAME});
      heap_decode_span(SPAN_LINK, &(struct handle){.kind = HANDLE_PROGRAM, .name = NAME});
      assert_string_equal(heap_type(program), "gl_shader_program");
      assert_string_not_equal(heap_type(other), "gl_shader_program");
      heap_end(state);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_buffer_with_sizes_is_read_wherever_its_fields_are),
      cmocka_unit_test(a_linear_context_is_read_wherever_its_fields_are),
      cmocka_unit_test_teardown(a_structure_with_a_growing_array_is_no_linear_context, heap_end),
      cmocka_unit_test_teardown(a_tail_of_zeroes_is_no_run_of_objects, heap_end),
      cmocka_unit_test_teardown(the_high_half_of_a_pointer_is_no_size, heap_end),
      cmocka_unit_test(a_shader_with_glsl_ir_is_read_wherever_its_fields_are),
      cmocka_unit_test_teardown(glsl_ir_whose_names_are_not_found_is_not_judged, heap_end),
      cmocka_unit_test(a_program_is_found_wherever_its_fields_are),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
