#include "heap.h"

#include "recorder/decode/decode.h"
#include "recorder/decode/ralloc/links.h"
#include "recorder/heap/threads.h"
#include "recorder/stacks/modules.h"

#include <stdlib.h>

size_t heap_header_words = FULL_HEADER / WORD;

static uint32_t malloc_site, ralloc_site;
static struct graph graph;

static uint32_t
add_site(uint32_t module)
{
   const uint32_t frame = ledger_add(&ledger.frames, &(struct ledger_frame){.module = module});
   return tables_intern_site(
      (struct site){.stack = tables_intern_stack((struct ledger_stack){0, frame})});
}

void
heap_begin_module(void)
{
   if (!threads_self)
      threads_adopt();
   threads_stop();
   const uint32_t module = pool_add(&modules_all, &(struct loaded_module){.path = "made up"},
                                    sizeof(struct loaded_module));
   malloc_site = add_site(module);
   ralloc_site = add_site(module);
   threads_resume();

   /* ralloc is recognised by its trees. */
   uintptr_t *root = heap_ralloc(NULL, 0);
   for (int i = 0; i < 8; i++)
      heap_ralloc(root, 0);
}

static uintptr_t *
add_block(size_t size, uint32_t site)
{
   const uintptr_t start = (uintptr_t)calloc(1, size + BLOCK_TAIL);
   block_word *word = blocks_word(start) ? blocks_word(start) : blocks_add_leaf(start);

   blocks_write_tail(&(struct block){
      .start = start, .size = size, .usable = blocks_usable_size(start), .site = site});
   blocks_set_live(word, start, true);
   return (uintptr_t *)start;
}

uintptr_t *
heap_malloc(size_t size)
{
   return add_block(size, malloc_site);
}

static uint32_t
add_frame(uint32_t caller, const char *library)
{
   static struct map modules;
   uint32_t *module = map_at(&modules, hash_text(library));

   if (!*module)
      *module = pool_add(&modules_all, &(struct loaded_module){.path = library},
                         sizeof(struct loaded_module));
   return tables_intern_stack((struct ledger_stack){
      caller, ledger_add(&ledger.frames, &(struct ledger_frame){.module = *module})});
}

static uintptr_t *
add_block_in(const char *library, size_t size, bool is_new)
{
   if (!threads_self)
      threads_adopt();
   threads_stop();
   const uint32_t stack = add_frame(0, library);
   const uint32_t site = tables_intern_site(
      (struct site){.stack = is_new ? add_frame(stack, "/lib/libstdc++.so.6") : stack});
   threads_resume();
   return add_block(size, site);
}

uintptr_t *
heap_malloc_in(const char *library, size_t size)
{
   return add_block_in(library, size, false);
}

uintptr_t *
heap_new_in(const char *library, size_t size)
{
   return add_block_in(library, size, true);
}

void
heap_set_destructor(uintptr_t *block)
{
   modules_refresh();
   (block - heap_header_words)[LINK_DESTRUCTOR] = (uintptr_t)heap_set_destructor;
}

uintptr_t *
heap_ralloc(uintptr_t *parent, size_t words)
{
   uintptr_t *header = add_block((heap_header_words + words) * WORD, ralloc_site);

   if (parent) {
      uintptr_t *above = parent - heap_header_words, *sibling = (uintptr_t *)above[LINK_CHILD];
      header[LINK_PARENT] = (uintptr_t)above;
      header[LINK_NEXT] = (uintptr_t)sibling;
      above[LINK_CHILD] = (uintptr_t)header;
      if (sibling)
         sibling[LINK_PREV] = (uintptr_t)header;
   }
   return header + heap_header_words;
}

void
heap_list(uintptr_t *list)
{
   list[0] = (uintptr_t)&list[2];
   list[3] = (uintptr_t)list;
}

void
heap_append(uintptr_t *list, uintptr_t *node)
{
   node[0] = (uintptr_t)&list[2];
   node[1] = list[3];
   *(uintptr_t *)list[3] = (uintptr_t)node;
   list[3] = (uintptr_t)node;
}

static void
decode(void *unused)
{
   (void)unused;
   graph_free(&graph);
   decode_heap(&graph);
   peek_finish();
   owners_settle(&graph, (struct idleness){true, true});
}

struct graph *
heap_decode(void)
{
   threads_stop();
   assert_true(must_attempt(decode, NULL));
   threads_resume();
   return &graph;
}

static void
decode_left(void *span)
{
   decode_span(&graph, span);
   owners_settle(&graph, (struct idleness){true, true});
}

struct graph *
heap_decode_span(enum span_kind kind, struct handle *subject)
{
   struct span span = {.kind = kind, .subject = subject};

   graph_free(&graph);
   for (uintptr_t start = 0; blocks_list(start + BLOCK_ALIGNMENT, &start, 1);)
      *must(vector_push(&span.left)) = spans_entry(start, ralloc_site);
   for (size_t i = 0, count = span.left.count; i < count; i++)
      *must(vector_push(&span.left)) =
         spans_entry(spans_entry_start(span.left.items[i]), malloc_site);
   threads_stop();
   assert_true(must_attempt(decode_left, &span));
   threads_resume();
   vector_free(&span.left);
   return &graph;
}

struct sample {
   uintptr_t start;
   uint32_t tree_blocks, held_blocks;
   bool has_trees;
};

static void
take_sample(void *data)
{
   struct sample *sample = data;
   sample->has_trees =
      decode_sample(&graph, &sample->start, 1, sample->tree_blocks, sample->held_blocks);
   peek_finish();
}

static bool
sample_with(const void *start, uint32_t tree_blocks, uint32_t held_blocks)
{
   struct sample sample = {blocks_previous((uintptr_t)start, FULL_HEADER), tree_blocks, held_blocks,
                           false};

   graph_free(&graph);
   threads_stop();
   assert_true(must_attempt(take_sample, &sample));
   threads_resume();
   return sample.has_trees;
}

bool
heap_sample(const void *start, uint32_t tree_blocks)
{
   return sample_with(start, tree_blocks, 0);
}

void
heap_sample_with_holders(const void *start)
{
   sample_with(start, 0, 100);
}

struct object *
heap_object(const void *pointer)
{
   struct object *object = graph_object_at(&graph, (uintptr_t)pointer);

   assert_non_null(object);
   return object;
}

const char *
heap_type(const void *pointer)
{
   return heap_object(pointer)->type ? types_get(heap_object(pointer)->type)->name : "";
}

int
heap_end(void **state)
{
   (void)state;
   graph_free(&graph);
   for (uintptr_t start; blocks_list(BLOCK_ALIGNMENT, &start, 1); free((void *)start))
      blocks_set_live(blocks_word(start), start, false);
   return 0;
}
