#include "recorder/census/whole.h"

#include "recorder/census/mappings.h"
#include "shared/base/system.h"

enum {
   BATCH = 2048,
   LOOK_AHEAD = 32,
   PREVIOUS_IN_USE = 1, /* in the word that glibc keeps in front of a block */
};

/* While a graph is loaded, `ids_by_rank` has this and a tree's place for each summarized block. */
#define IN_SUMMARY 0x80000000u

/* A program can make the start of a live block unreadable, but not glibc's word in front of it. */
static bool
could_hold_blocks(const struct mapping *mapping)
{
   return mapping->is_readable || !blocks_allocator.has_size_words;
}

/* `next` is the first block above the previous gap, or 0. Many gaps lie before the same one, and
 * to find it can take a long search. */
static void
drop_blocks_between(uintptr_t start, uintptr_t end, uintptr_t *next)
{
   const uintptr_t first_read = blocks_allocator.has_size_words ? BLOCK_ALIGNMENT : 0;

   while (start < end) {
      if (*next < start + first_read && !blocks_list(start + first_read, next, 1))
         *next = UINTPTR_MAX;
      if (*next == UINTPTR_MAX || *next - first_read >= end)
         return;
      blocks_drop_freed(*next);
      *next = 0;
   }
}

/* This comes first, since a decoder reads blocks that are not loaded yet. */
static void
drop_unmapped_blocks(const struct mappings *mappings)
{
   uintptr_t end = SMALLEST_PAGE, next = 0;

   vector_foreach(&mappings->all, mapping) {
      if (could_hold_blocks(mapping)) {
         drop_blocks_between(end, mapping->range.start, &next);
         end = mapping->range.end;
      }
   }
}

static bool
can_read(const struct mappings *mappings, uintptr_t known, uintptr_t address)
{
   if (likely(known / SMALLEST_PAGE == address / SMALLEST_PAGE) || !mappings->all.count)
      return true;
   const struct mapping *mapping = mappings_find(mappings, address);
   return mapping && mapping->is_readable;
}

/* A tail is damaged when the program overruns the block, and also when glibc takes the block back.
 * Then it notes in the next block that this one is free. */
static bool
was_overrun(const struct mappings *mappings, const struct block *block, uintptr_t next_start)
{
   const uintptr_t end = block->start + block->usable;

   if (state_hidden_calls || end > next_start)
      return false;
   if (!blocks_allocator.has_size_words || !blocks_size_by_word(block->start))
      return true;
   return can_read(mappings, end - 1, end) && *(const size_t *)end & PREVIOUS_IN_USE;
}

/* False if there is no such block any more. */
static bool
read_block(const struct mappings *mappings, uintptr_t previous_end, const uintptr_t starts[2],
           struct block *block)
{
   const uintptr_t start = starts[0], usable = blocks_usable_size(start);

   if (unlikely(start < previous_end || usable <= BLOCK_TAIL || start + usable < start ||
                !can_read(mappings, start - 1, start + usable - 1)))
      return false;
   *block = blocks_read(start);
   return likely(block->site) || was_overrun(mappings, block, starts[1]);
}

static void
set_aside(void *data, const struct summary *summary)
{
   struct graph *graph = data;
   struct block_index *index = &graph->index;

   for (uint32_t i = 0; i < summary->block_count; i++)
      index->ids_by_rank.items[block_index_rank(index, summary->blocks[i].start)] =
         IN_SUMMARY | graph->summarized.count;
   *must(vector_push(&graph->summarized)) = (struct summarized_tree){0, summary};
}

/* Loads the blocks of one batch that no summary has. `ids` is their part of `ids_by_rank`. */
static void
load_batch(struct graph *graph, const struct mappings *mappings, const uintptr_t *starts,
           uint32_t *ids, size_t count, void (*see)(struct graph *graph, struct object *block))
{
   for (size_t i = 0; i < count; i++) {
      /* A block's tail is most often just in front of the next one. */
      if (i + LOOK_AHEAD < count && !ids[i + LOOK_AHEAD]) {
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] - 16));
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 24));
         __builtin_prefetch((const void *)(starts[i + LOOK_AHEAD] + 72));
      }
      if (ids[i])
         continue;

      struct block block;
      if (read_block(mappings, object_end(graph_object(graph, graph->block_count)), &starts[i],
                     &block)) {
         see(graph, graph_add_block(graph, &block));
         ids[i] = graph->block_count;
      } else {
         blocks_drop_freed(starts[i]);
      }
   }
}

/* A block that was dropped has no id, and no rank any more. */
static void
close_gaps(struct block_index *index, uint32_t count)
{
   uint32_t *ids = index->ids_by_rank.items, left = 0;

   for (uint32_t rank = 1; rank <= count; rank++) {
      if (ids[rank])
         ids[++left] = ids[rank];
   }
   if (left < count)
      block_index_rank_all(index);
}

static void
give_summaries_to_roots(struct graph *graph, uint32_t count)
{
   uint32_t *ids = graph->index.ids_by_rank.items;

   vector_foreach(&graph->summarized, tree) {
      tree->root = block_index_find(&graph->index, tree->summary->root);
      graph_object(graph, tree->root)->marks |= OBJECT_SUMMARIZED;
      *must(map_at(&graph->summarized_ids, tree->root)) = tree - graph->summarized.items + 1;
      graph->heap_bytes += tree->summary->bytes;
      graph->overhead_bytes += tree->summary->overhead_bytes;
      graph->shared_stacks |= tree->summary->shared_stacks;
   }
   for (uint32_t rank = 1; graph->summarized.count && rank <= count; rank++) {
      if (ids[rank] & IN_SUMMARY)
         ids[rank] = graph->summarized.items[ids[rank] & ~IN_SUMMARY].root;
   }
}

void
whole_load(struct graph *graph, void (*see)(struct graph *graph, struct object *block))
{
   static uintptr_t starts[BATCH + 1];
   struct block_index *index = &graph->index;
   struct mappings mappings;

   mappings_read(&mappings);
   drop_unmapped_blocks(&mappings);
   const uint32_t total = block_index_rank_all(index);
   if (graph->uses_summaries)
      summaries_verify(set_aside, graph);

   uintptr_t from = BLOCK_ALIGNMENT;
   for (uint32_t done = 0; done < total; done += BATCH, from = starts[BATCH]) {
      const size_t count = blocks_list(from, starts, BATCH + 1);
      if (count <= BATCH)
         starts[count] = UINTPTR_MAX;
      load_batch(graph, &mappings, starts, &index->ids_by_rank.items[done + 1],
                 count < BATCH ? count : BATCH, see);
   }
   mappings_free(&mappings);
   close_gaps(index, total);
   block_index_find_ends(index);
   give_summaries_to_roots(graph, total);
}
