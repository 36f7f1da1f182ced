/* NIR and its slabs, with their fields moved, padded and reordered. */
#include "shape.h"

#include "recorder/census/not_understood.h"
#include "recorder/decode/mesa/nir_nodes.h"
#include "recorder/stacks/modules.h"

enum {
   LIST = 4 * WORD,
   SLOT = 256,
};

/* The fields of each structure, in the order in which they are given to shape_of(). */
/* clang-format off */
enum { SLAB_CONTEXT, SLAB_TOP, SLAB_FREE, SLAB_LINKS, SLAB_LIVE, SLAB_VACANT };
enum { SHADER_CONTEXT, SHADER_VARIABLES, SHADER_FUNCTIONS };
enum { FUNCTION_SHADER, FUNCTION_IMPL };
enum { CONTROL_KIND, CONTROL_PARENT };
enum { IMPL_FUNCTION, IMPL_BODY, IMPL_END };
enum { INSTRUCTION_BLOCK, INSTRUCTION_KIND, INSTRUCTION_INDEX };
enum { SOURCE_BLOCK, SOURCE_PHI };
enum { VARIABLE_TYPE, VARIABLE_NAME };
enum { ALU = 0, DEREF = 1, TEX = 3, INTRINSIC = 4, PHI = 8 };
/* clang-format on */

/* What no search could follow, and what must not mislead one. */
enum change {
   NO_CHANGE,
   NO_LIVE_VARIABLE,
   SLOT_FLAGS_MOVED,
   SLOT_OFFSET_GONE,
   LIVE_COUNT_GONE,
   INSTRUCTION_BLOCK_GONE,
   INSTRUCTIONS_RENUMBERED,
   PHI_RENUMBERED,
   PHI_LIST_GONE,
   CONTROL_RENUMBERED,
   CONTROL_PARENT_GONE,
   DEREF_VARIABLE_GONE,
   VARIABLE_NAME_GONE,
   CHANGES
};

struct nir {
   enum change change;
   size_t slots; /* in a slab */
   struct shape slab, shader, function, control, impl, block, branch, instruction, operand, source,
      variable;

   uintptr_t *root, *context, *fourth_slab, *latest_slab;
   uintptr_t *used, *unused, *dead_variable, *phi_source, *tex_sources, *dead_alu, *dead_block;
   uintptr_t *dominated, *stale_dominated, *scratch;
   uint32_t count;
};

static const uint32_t vec4_type[4] = {0x8B52};

static void
add_to(void *object, size_t offset, int amount)
{
   *(uint32_t *)((char *)object + offset) += amount;
}

static uintptr_t *
add_slot(struct nir *nir)
{
   const size_t *at = nir->slab.at;
   uintptr_t *slab = nir->latest_slab;

   if (nir->count++ % nir->slots == 0) {
      slab = nir->latest_slab = shape_new(nir->context, nir->slab.end + nir->slots * SLOT);
      nir->fourth_slab = nir->count == 4 ? slab : nir->fourth_slab;
      shape_point(slab, at[SLAB_CONTEXT], nir->context);
      shape_point(slab, at[SLAB_TOP], shape_field(slab, nir->slab.end));
      shape_set(slab, at[SLAB_VACANT], nir->change == LIVE_COUNT_GONE ? 0 : nir->slots);
   }
   const size_t offset = *shape_field(slab, at[SLAB_TOP]) - (uintptr_t)slab;
   const uint32_t bucket = SLOT / 32 - 2;
   shape_set(
      slab, offset,
      (nir->change == SLOT_OFFSET_GONE ? 0 : offset) |
         (nir->change == SLOT_FLAGS_MOVED ? bucket << 24 | 1 << 16 : bucket << 16 | 1 << 24));
   if (WORD == 8)
      shape_set(slab, offset + 4, 0x84u << 24);
   *shape_field(slab, at[SLAB_TOP]) += SLOT;
   add_to(slab, at[SLAB_LIVE], nir->change != LIVE_COUNT_GONE);
   add_to(slab, at[SLAB_VACANT], nir->change == LIVE_COUNT_GONE ? 0 : -1);
   return shape_field(slab, offset + WORD);
}

static uintptr_t *
add_instruction(struct nir *nir, uintptr_t *block, unsigned kind, bool is_live)
{
   const size_t *at = nir->instruction.at;
   uintptr_t *instruction = add_slot(nir);

   if (nir->change != INSTRUCTION_BLOCK_GONE)
      shape_point(instruction, at[INSTRUCTION_BLOCK], block);
   ((uint8_t *)instruction)[at[INSTRUCTION_KIND]] =
      kind +
      (nir->change == INSTRUCTIONS_RENUMBERED || (nir->change == PHI_RENUMBERED && kind == PHI));
   shape_set(instruction, at[INSTRUCTION_INDEX], 3 * nir->count);
   /* Mesa sets only the kind of a new phi, and leaves the bytes beside it as they were. */
   if (kind == PHI && at[INSTRUCTION_KIND] % WORD == 0) {
      uintptr_t *word = shape_field(instruction, at[INSTRUCTION_KIND]);
      *word = ((uintptr_t)instruction & ~(uintptr_t)UINT8_MAX) | (*word & UINT8_MAX);
   }
   if (is_live)
      heap_append(shape_field(block, nir->block.at[0]), instruction);
   return instruction;
}

/* `list` is the parent's, or 0 for a node that is on none. */
static uintptr_t *
add_control(struct nir *nir, uintptr_t *parent, size_t list, enum nir_control_kind kind)
{
   const struct shape *shape = kind == NIR_BLOCK ? &nir->block
                               : kind == NIR_IF  ? &nir->branch
                                                 : &nir->impl;
   uintptr_t *node = shape_new(nir->root, shape->end);

   shape_set(node, nir->control.at[CONTROL_KIND], kind + (nir->change == CONTROL_RENUMBERED));
   if (nir->change != CONTROL_PARENT_GONE)
      shape_point(node, nir->control.at[CONTROL_PARENT], parent);
   heap_list(shape_field(node, shape->at[kind == NIR_IMPL ? IMPL_BODY : 0]));
   if (list)
      heap_append(shape_field(parent, list), node);
   return node;
}

static uintptr_t *
add_variable(struct nir *nir, const char *name, bool is_live)
{
   uintptr_t *variable = shape_new(nir->root, nir->variable.end + 8 * WORD);

   shape_point(variable, nir->variable.at[VARIABLE_TYPE], vec4_type);
   if (nir->change != VARIABLE_NAME_GONE)
      shape_point(variable, nir->variable.at[VARIABLE_NAME],
                  memcpy(shape_new(variable, 32), name, strlen(name)));
   if (is_live && nir->change != NO_LIVE_VARIABLE)
      heap_append(shape_field(nir->root, nir->shader.at[SHADER_VARIABLES]), variable);
   return variable;
}

static void
choose_shapes(struct nir *nir)
{
   nir->slab = shape_of(0, WORD, WORD, WORD, LIST, 4, 4);
   nir->shader = shape_of(0, WORD, LIST, LIST, 48 * WORD);
   nir->function = shape_of(NIR_LINKS, WORD, WORD, WORD);
   nir->control = shape_of(NIR_LINKS, 4, WORD);
   nir->impl = shape_of(nir->control.end, WORD, LIST, WORD);
   nir->block = shape_of(nir->control.end, LIST, WORD);
   nir->branch = shape_of(nir->control.end, LIST, LIST);
   nir->instruction = shape_of(NIR_LINKS, WORD, 1, 4);
   nir->operand = shape_of(nir->instruction.end, LIST, WORD);
   nir->source = shape_of(NIR_LINKS, WORD, WORD);
   nir->variable = shape_of(NIR_LINKS, WORD, WORD);
}

/* if (...) { x = texture(gl_Color) } ... = phi(x); and some of each kind that was removed. */
static void
add_body(struct nir *nir, uintptr_t *impl)
{
   const size_t body = nir->impl.at[IMPL_BODY], operand = nir->operand.at[0];
   uintptr_t *first = add_control(nir, impl, body, NIR_BLOCK);
   uintptr_t *branch = add_control(nir, impl, body, NIR_IF);
   uintptr_t *last = add_control(nir, impl, body, NIR_BLOCK);
   uintptr_t *then = add_control(nir, branch, nir->branch.at[0], NIR_BLOCK);

   heap_list(shape_field(branch, nir->branch.at[1]));
   add_control(nir, branch, nir->branch.at[1], NIR_BLOCK);
   shape_point(impl, nir->impl.at[IMPL_END], add_control(nir, impl, 0, NIR_BLOCK));
   nir->dead_block = add_control(nir, NULL, 0, NIR_BLOCK);

   if (nir->change != NO_LIVE_VARIABLE)
      shape_point(add_instruction(nir, first, DEREF, true), operand,
                  nir->change == DEREF_VARIABLE_GONE ? NULL : nir->used);
   uintptr_t *tex = add_instruction(nir, then, TEX, true);
   shape_point(tex, operand, nir->tex_sources = add_slot(nir));
   shape_point(nir->tex_sources, nir->source.at[SOURCE_PHI] - NIR_LINKS, tex);

   uintptr_t *phi = add_instruction(nir, last, PHI, true);
   nir->phi_source = add_slot(nir);
   shape_point(nir->phi_source, nir->source.at[SOURCE_BLOCK], then);
   shape_point(nir->phi_source, nir->source.at[SOURCE_PHI], phi);
   if (nir->change != PHI_LIST_GONE) {
      heap_list(shape_field(phi, operand));
      heap_append(shape_field(phi, operand), nir->phi_source);
   }
   nir->dead_alu = add_instruction(nir, last, ALU, false);
   add_instruction(nir, last, INTRINSIC, true);

   shape_point(last, nir->block.at[1], nir->dominated = shape_new(nir->root, 0));
   nir->stale_dominated = shape_new(nir->root, 0);
   shape_new(nir->scratch = shape_new(nir->root, 0), 16);
}

/* A gl_shader that keeps NIR. */
static struct nir
make_nir(unsigned release, enum change change)
{
   struct nir nir = {.change = change, .slots = (const size_t[]){127, 1, 4}[release % 3]};

   /* Part of a pointer can pass for a count of 1, which does no harm while that is the count. */
   nir.slots = change == LIVE_COUNT_GONE ? 127 : nir.slots;
   shape_begin_release(release);
   modules_refresh();
   choose_shapes(&nir);
   uintptr_t *gl_shader = shape_new(NULL, 24 * WORD);
   memcpy(gl_shader, (uint32_t[]){0x8B30, 4, 1}, 12);
   shape_point(gl_shader, 8 * WORD, nir.root = shape_new(NULL, nir.shader.end));

   nir.context = shape_new(nir.root, 66 * WORD);
   for (size_t i = 0; i < 64; i++)
      nir.context[i] = (uintptr_t)&nir.context[i / 2 * 2];
   shape_point(nir.root, nir.shader.at[SHADER_CONTEXT], nir.context);
   heap_list(shape_field(nir.root, nir.shader.at[SHADER_VARIABLES]));
   nir.used = add_variable(&nir, "gl_Color", true);
   nir.unused = add_variable(&nir, "gl_FragCoord", true);
   nir.dead_variable = add_variable(&nir, "removed", false);

   uintptr_t *function = shape_new(nir.root, nir.function.end);
   uintptr_t *impl = add_control(&nir, NULL, 0, NIR_IMPL);
   heap_list(shape_field(nir.root, nir.shader.at[SHADER_FUNCTIONS]));
   heap_append(shape_field(nir.root, nir.shader.at[SHADER_FUNCTIONS]), function);
   shape_point(function, nir.function.at[FUNCTION_SHADER], nir.root);
   shape_point(function, nir.function.at[FUNCTION_IMPL], impl);
   shape_point(impl, nir.impl.at[IMPL_FUNCTION], function);
   add_body(&nir, impl);
   return nir;
}

static void
expect_node(const void *node, const char *type, bool is_contained)
{
   assert_string_equal(heap_type(node), type);
   assert_int_equal(!!(heap_object(node)->marks & OBJECT_CONTAINED), is_contained);
}

/* Live instructions are counted in bundles, and cannot be looked up. */
static uint32_t
count_live(const struct graph *graph, const struct nir *nir, const char *type)
{
   uint32_t count = 0;

   graph_foreach_below(graph, heap_object(nir->root), node) {
      if (node->marks & OBJECT_CONTAINED && !strcmp(types_get(node->type)->name, type))
         count += object_count(node);
   }
   return count;
}

static void
expect_right_figures(const struct graph *graph, const struct nir *nir)
{
   static const char *const once[] = {"nir_deref_instr",     "nir_tex_instr", "nir_tex_src",
                                      "nir_phi_instr",       "nir_phi_src",   "nir_if",
                                      "nir_intrinsic_instr", "nir_function",  "nir_function_impl"};
   size_t used = 0;

   assert_string_equal(not_understood, "");
   assert_string_equal(heap_type(nir->root), "nir_shader");
   assert_int_equal(graph_owner(graph, heap_object(nir->root))->state, OWNER_AT_REST);
   graph_foreach_child(graph, heap_object(nir->context), slab) {
      assert_int_equal(graph_container(graph, slab)->control - slab->payload, nir->slab.end);
      used += graph_container(graph, slab)->used;
   }
   assert_int_equal(used, nir->count * SLOT);

   for (size_t i = 0; i < sizeof(once) / sizeof(*once); i++)
      assert_int_equal(count_live(graph, nir, once[i]), 1);
   assert_int_equal(count_live(graph, nir, "nir_block"), 5);
   expect_node(nir->dead_alu, "nir_alu_instr", false);
   expect_node(nir->dead_block, "nir_block", false);
   expect_node(nir->dead_variable, "nir_variable", false);
   assert_true(heap_object(nir->used)->marks & OBJECT_USED);
   assert_false(heap_object(nir->unused)->marks & OBJECT_USED);
   assert_true(heap_object(nir->unused)->roles & IRMEM_BUILTIN);
}

static void
fields_are_found_wherever_they_are(void **state)
{
   for (unsigned release = 0; release < SHAPE_RELEASES; release++) {
      const struct nir nir = make_nir(release, NO_CHANGE);
      expect_right_figures(heap_decode(), &nir);
      heap_end(state);
   }
}

/* Among thousands of slabs, some pointer has the low bytes of a slot's header. */
static void
a_word_that_looks_like_a_slot_is_none(void **state)
{
   for (unsigned release = 1; release < 12; release += 3) {
      const struct nir nir = make_nir(release, NO_CHANGE);
      const size_t links = nir.slab.at[SLAB_LINKS] / 8 * 8 + 8, middle = nir.slab.end + SLOT / 2;
      shape_set(nir.fourth_slab, links, links | 1 << 24);
      shape_set(nir.fourth_slab, middle, middle | (SLOT / 32 - 2) << 16);
      expect_right_figures(heap_decode(), &nir);
      heap_end(state);
   }
}

static void
two_builds_in_one_process_are_both_read(void **state)
{
   (void)state;
   const struct nir one = make_nir(0, NO_CHANGE), other = make_nir(2, NO_CHANGE);
   const struct graph *graph = heap_decode();

   expect_right_figures(graph, &one);
   expect_right_figures(graph, &other);
}

static void
what_cannot_be_learned_is_not_judged(void **state)
{
   for (enum change change = SLOT_FLAGS_MOVED; change < CHANGES; change++) {
      for (unsigned release = 0; release < 6; release++) {
         const struct nir nir = make_nir(release, change);
         const struct graph *graph = heap_decode();
         if (graph_owner(graph, heap_object(nir.root))->state != OWNER_UNREADABLE)
            fail_msg("change %d is judged in release %u", change, release);
         assert_non_null(strstr(not_understood, change <= LIVE_COUNT_GONE ? "gc slabs" : "NIR"));
         heap_end(state);
      }
   }
}

static void
a_removed_variable_is_known_without_a_live_one(void **state)
{
   (void)state;
   const struct nir nir = make_nir(0, NO_LIVE_VARIABLE);

   heap_decode();
   expect_node(nir.dead_variable, "nir_variable", false);
}

static void
an_empty_array_of_dominated_blocks_is_no_context(void **state)
{
   (void)state;
   const struct nir nir = make_nir(0, NO_CHANGE);

   heap_decode();
   assert_string_equal(heap_type(nir.dominated), "nir_block data");
   assert_string_equal(heap_type(nir.stale_dominated), "nir_block data");
   assert_string_equal(heap_type(nir.scratch), "ralloc context");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(fields_are_found_wherever_they_are),
      cmocka_unit_test(a_word_that_looks_like_a_slot_is_none),
      cmocka_unit_test_teardown(two_builds_in_one_process_are_both_read, heap_end),
      cmocka_unit_test(what_cannot_be_learned_is_not_judged),
      cmocka_unit_test_teardown(a_removed_variable_is_known_without_a_live_one, heap_end),
      cmocka_unit_test_teardown(an_empty_array_of_dominated_blocks_is_no_context, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
