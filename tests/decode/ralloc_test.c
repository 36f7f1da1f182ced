/* ralloc's trees, and the graph's validator. */
#include "heap.h"

#include "recorder/census/validate.h"
#include "recorder/decode/ralloc/links.h"

#include <sys/mman.h>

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

/* In bytes, as Mesa's debug builds have them. */
struct debug_header {
   size_t links, size;
};

static uintptr_t *
add_debug_block(struct debug_header header, uintptr_t *parent, uint32_t size)
{
   uintptr_t *block = heap_malloc(header.size + size), *links = block + header.links / WORD;

   memcpy(block, (uint32_t[]){DEBUG_CANARY, size}, header.links);
   if (parent) {
      links[LINK_PARENT] = (uintptr_t)parent;
      parent[header.links / WORD + LINK_CHILD] = (uintptr_t)block;
   }
   return block;
}

static void
the_headers_of_debug_builds_are_read(void **state)
{
   const struct debug_header before_23_3 = {WORD, 6 * WORD}, later = {8, WORD == 8 ? 48 : 32};

   for (int turn = 0; turn < 2; turn++) {
      const struct debug_header header = turn ? later : before_23_3;
      uintptr_t *chain[8] = {0};
      heap_begin_module();
      for (int i = 1; i < 8; i++)
         chain[i] = add_debug_block(header, chain[i - 1], i % 2 * 16);
      /* In 32 bits, a context can be read only once some block has shown the layout. */
      links_at((uintptr_t)chain[1]);

      const struct graph *graph = heap_decode();
      for (int i = 2; i < 8; i++) {
         const struct object *object = heap_object((char *)chain[i] + header.size);
         assert_int_equal(object_length(object), i % 2 * 16);
         assert_int_equal(graph_parent(graph, object)->start, (uintptr_t)chain[i - 1]);
      }
      heap_end(state);
   }
}

static void
a_header_of_any_length_is_learned(void **state)
{
   for (size_t words = LINK_COUNT; words <= LONGEST_HEADER / WORD; words++) {
      heap_header_words = words;
      heap_begin_module();
      uintptr_t *parent = heap_ralloc(NULL, 8);
      for (int i = 0; i < 8; i++) {
         uintptr_t *child = heap_ralloc(parent, 4);
         parent[i] = (uintptr_t)(i < 3 ? &child[1] : child);
         if (words > LINK_COUNT)
            child[-1] = 4 * WORD; /* what was padding can be put to use */
      }

      heap_decode();
      assert_int_equal(object_length(heap_object(parent)), 8 * WORD);
      heap_end(state);
   }
   heap_header_words = FULL_HEADER / WORD;
}

static void
a_block_that_was_freed_unseen_is_not_read(void **state)
{
   (void)state;
   heap_begin_module();
   uintptr_t *kept = heap_ralloc(NULL, 2);
   const size_t size = 4 * SMALLEST_PAGE;
   char *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   const uintptr_t gone = (uintptr_t)pages + 2 * WORD;
   block_word *word = blocks_word(gone) ? blocks_word(gone) : blocks_add_leaf(gone);

   blocks_set_live(word, gone, true);
   state_hidden_calls = "Some blocks were freed unseen.";
   const struct graph *graph = heap_decode_span(SPAN_DRAW, &(struct handle){0});
   assert_non_null(graph_find_block(graph, (uintptr_t)kept));
   assert_null(graph_find_block(graph, gone));
   state_hidden_calls = NULL;
   blocks_set_live(word, gone, false);
   munmap(pages, size);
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
      cmocka_unit_test(the_headers_of_debug_builds_are_read),
      cmocka_unit_test(a_header_of_any_length_is_learned),
      cmocka_unit_test_teardown(a_block_that_was_freed_unseen_is_not_read, heap_end),
      cmocka_unit_test_teardown(a_cycle_is_cut, heap_end),
      cmocka_unit_test_teardown(the_validator_notices_damage, heap_end),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
