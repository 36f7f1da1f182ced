/* Random operations on a tree, done three times: in ralloc, in talloc and in a model.
 *
 * The model has no links. A node knows its parent and when it joined it, which gives the order of
 * freeing. talloc runs destructors in another order, so it vouches only for who owns what and for
 * which nodes die. */
#include "fake_recorder.h"
#include "seeded.h"

#include <ralloc.h>
#include <string.h>
#include <talloc.h>

enum {
   NODES = 60,
   STEPS = 1500,
   NONE = NODES,
};

static struct node {
   unsigned char *block; /* NULL when dead. Filled with the node's number */
   unsigned char *twin;  /* the same in talloc */
   size_t size;
   unsigned parent, joined;
} nodes[NODES + 1];

static unsigned clock_now;
static unsigned char freed[NODES];
static size_t freed_count, twins_freed;

static void
note_freed(void *block)
{
   assert_true(freed_count < NODES);
   freed[freed_count++] = *(unsigned char *)block;
}

static int
note_twin_freed(unsigned char *twin)
{
   nodes[*twin].twin = NULL;
   twins_freed++;
   return 0;
}

static void
join(unsigned id, unsigned parent)
{
   nodes[id].parent = parent;
   nodes[id].joined = ++clock_now;
}

static unsigned
child_of(unsigned parent, bool newest)
{
   unsigned best = NONE;
   for (unsigned id = 0; id < NODES; id++) {
      if (nodes[id].block && nodes[id].parent == parent &&
          (best == NONE || (nodes[id].joined > nodes[best].joined) == newest))
         best = id;
   }
   return best;
}

static bool
is_within(unsigned id, unsigned ancestor)
{
   while (id != NONE && id != ancestor)
      id = nodes[id].parent;
   return id == ancestor;
}

static size_t
random_size(void)
{
   return 1 + random_below(random_below(8) ? 64 : 2000);
}

static void
fill(unsigned id, size_t from, size_t size, bool zeroed)
{
   for (size_t i = from; zeroed && i < size; i++)
      assert_int_equal(nodes[id].block[i], 0);
   if (size > from) {
      memset(nodes[id].block + from, (int)id, size - from);
      memset(nodes[id].twin + from, (int)id, size - from);
   }
   nodes[id].size = size;
}

static void
do_allocate(unsigned id, unsigned parent)
{
   const size_t size = random_size();
   nodes[id].block = rzalloc_size(nodes[parent].block, size);
   nodes[id].twin = talloc_size(nodes[parent].twin, size);
   ralloc_set_destructor(nodes[id].block, note_freed);
   talloc_set_destructor(nodes[id].twin, note_twin_freed);
   fill(id, 0, size, true);
   join(id, parent);
}

static void
do_resize(unsigned id)
{
   struct node *node = &nodes[id];
   const size_t size = random_size();
   const bool zeroed = random_below(2);
   const void *ctx = nodes[node->parent].block;
   node->block = zeroed ? rerzalloc_size(ctx, node->block, node->size, size)
                        : reralloc_size(ctx, node->block, size);
   node->twin = talloc_realloc_size(NULL, node->twin, size);
   fill(id, node->size, size, zeroed);
}

static void
do_steal(unsigned id, unsigned parent)
{
   ralloc_steal(nodes[parent].block, nodes[id].block);
   talloc_steal(nodes[parent].twin, nodes[id].twin);
   join(id, parent);
}

static void
do_adopt(unsigned from, unsigned to)
{
   ralloc_adopt(nodes[to].block, nodes[from].block);
   for (unsigned id; (id = child_of(from, false)) != NONE;) {
      talloc_steal(nodes[to].twin, nodes[id].twin);
      join(id, to);
   }
}

static size_t
expect_freed(unsigned id, size_t position)
{
   for (unsigned child; (child = child_of(id, true)) != NONE;)
      position = expect_freed(child, position);
   assert_true(position < freed_count);
   assert_int_equal(freed[position], id);
   assert_null(nodes[id].twin);
   nodes[id].block = NULL;
   return position + 1;
}

static void
do_free(unsigned id)
{
   freed_count = twins_freed = 0;
   ralloc_free(nodes[id].block);
   talloc_free(nodes[id].twin);
   assert_int_equal(expect_freed(id, 0), freed_count);
   assert_int_equal(twins_freed, freed_count);
}

static void
check_node(unsigned id)
{
   const struct node *node = &nodes[id];
   assert_ptr_equal(ralloc_parent(node->block), nodes[node->parent].block);
   assert_ptr_equal(talloc_parent(node->twin), nodes[node->parent].twin);
   assert_true(memcmp(node->block, node->twin, node->size) == 0);
}

static void
check_total_size(unsigned top)
{
   const size_t step = 2 * sizeof(void *);
   size_t total = 0;
   for (unsigned id = 0; id < NODES; id++) {
      if (nodes[id].block && is_within(id, top))
         total += (IRMEM_HOOK_HEADER_SIZE + nodes[id].size + step - 1) / step * step;
   }
   assert_int_equal(ralloc_total_size(nodes[top].block), total);
}

static void
take_step(void)
{
   const unsigned id = random_below(NODES), pick = random_below(NODES), action = random_below(10);
   const unsigned other = nodes[pick].block ? pick : NONE;

   if (!nodes[id].block)
      do_allocate(id, other);
   else if (action == 0)
      do_free(id);
   else if (action < 4 || is_within(other, id))
      do_resize(id);
   else if (action < 7 || other == NONE)
      do_steal(id, other);
   else
      do_adopt(id, other);
}

static void
run_seed(void *root)
{
   (void)root;
   for (int step = 0; step < STEPS; step++) {
      take_step();
      size_t alive = 0;
      for (unsigned id = 0; id < NODES; id++) {
         if (!nodes[id].block)
            continue;
         alive++;
         check_node(id);
         if (id == (unsigned)step % NODES)
            check_total_size(id);
      }
      assert_int_equal(fake_recorder_count(), irmem_hook_active ? alive + 1 : 0);
   }
   for (unsigned id; (id = child_of(NONE, true)) != NONE;)
      do_free(id);
}

static void
ralloc_agrees_with_the_model_and_talloc(void **state)
{
   for_each_seed(20, run_seed, *state);
}

int
main(void)
{
   struct CMUnitTest tests[] = {TEST_WITH_ROOT(ralloc_agrees_with_the_model_and_talloc)};
   return RUN_OFF_AND_ON(tests);
}
