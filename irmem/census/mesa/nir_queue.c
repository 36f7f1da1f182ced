#include "census/mesa/nir_queue.h"

#include "census/fetch.h"
#include "census/mesa/gc_slabs.h"
#include "census/mesa/nir_nodes.h"
#include "census/mesa/nir_walk.h"

enum {
   /* An annex has room for this share of the blocks, beyond what its next shader could need. */
   BLOCKS_PER_SPARE_OBJECT = 8,
   BLOCKS_PER_SPARE_CONTAINER = 16,
};

/* One thread's way through the shaders. */
struct share {
   _Alignas(HELPER_ALIGNMENT) const struct nir_queue *all;
   struct job first;
   bool is_from_the_end;
   size_t passed;
   struct room needed; /* for the next */
   struct annex *annex;
};

/* A ralloc tree belongs to the thread that comes to it first. */
static bool
take_tree(const struct share *share, const struct nir_found *found)
{
   const void *walker = NULL;
   return atomic_compare_exchange_strong(&share->all->found.items[found->first_in_tree].walker,
                                         &walker, share) ||
          walker == share;
}

/* Stops at a shader that might not fit the annex. */
static void
walk_share(void *data)
{
   struct share *share = data;
   struct nir_walk walk = {.graph = &share->annex->graph,
                           .functions_offset = share->all->functions_offset};
   const size_t count = share->all->found.count - share->all->walked_in_turn;
   struct nir_found *const left = share->all->found.items + share->all->walked_in_turn;

   if (share->first.run)
      share->first.run(share->first.data);
   share->first.run = NULL;
   for (; share->passed < count; share->passed++) {
      struct nir_found *found =
         &left[share->is_from_the_end ? count - 1 - share->passed : share->passed];
      if (!take_tree(share, found))
         continue;
      fetch_tree_contents(walk.graph, graph_object(walk.graph, found->shader));
      share->needed = gc_slabs_room_needed(walk.graph, graph_object(walk.graph, found->shader));
      if (!annex_has_room(share->annex, share->needed))
         break;
      found->why = nir_walk_shader(&walk, found->shader);
   }
   vector_free(&walk.pending);
}

/* The helper does more, so it has the annex that need not be moved. */
static void
walk_side_by_side(struct graph *graph, const struct nir_queue *all, struct job meanwhile)
{
   struct annex annexes[2];
   struct share own = {all, meanwhile, true, .annex = &annexes[1]};
   struct share other = {all, .annex = &annexes[0]};
   const size_t count = all->found.count - all->walked_in_turn;

   do {
      annex_open(graph, annexes,
                 (struct room){graph->block_count / BLOCKS_PER_SPARE_OBJECT + own.needed.objects +
                                  other.needed.objects,
                               graph->block_count / BLOCKS_PER_SPARE_CONTAINER +
                                  own.needed.containers + other.needed.containers});
      helper_run(graph->block_count, (struct job){walk_share, &own},
                 (struct job){walk_share, &other});
      annex_close(graph, annexes);
   } while (own.passed < count || other.passed < count);
}

void
nir_queue_walk_one(struct graph *graph, size_t functions_offset, struct nir_found *found)
{
   struct nir_walk walk = {.graph = graph, .functions_offset = functions_offset};

   fetch_tree_contents(graph, graph_object(graph, found->shader));
   found->why = nir_walk_shader(&walk, found->shader);
   vector_free(&walk.pending);
}

void
nir_queue_walk(struct graph *graph, struct nir_queue *all, struct job meanwhile)
{
   /* What is learned from the first shaders must not depend on which thread is faster. */
   while (all->walked_in_turn < all->found.count &&
          (graph->block_count < HELPER_FEWEST_BLOCKS || !nir_nodes_are_calibrated()))
      nir_queue_walk_one(graph, all->functions_offset, &all->found.items[all->walked_in_turn++]);
   if (all->walked_in_turn < all->found.count)
      walk_side_by_side(graph, all, meanwhile);
   else
      meanwhile.run(meanwhile.data);
}
