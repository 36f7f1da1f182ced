#include "recorder/looks/sampling.h"

#include "recorder/decode/decode.h"
#include "recorder/heap/fold.h"
#include "recorder/looks/self_checks.h"
#include "recorder/looks/snapshot.h"
#include "recorder/looks/survey.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"

enum {
   /* The bytes between two sampled blocks start at the first and rise towards the second. */
   SHORTEST_INTERVAL = 32 << 10,
   LONGEST_INTERVAL = 512 << 10,

   SHORTEST_WAIT = 64 << 10, /* in the queue, in bytes allocated */

   /* Looks may load this many blocks of ralloc trees, and one more for so many allocations. */
   FIRST_TREE_BLOCKS = 32 << 10,
   ALLOCATIONS_PER_TREE_BLOCK = 32,

   FEWEST_UNKNOWN_BYTES = 384 << 10, /* that are worth a look with referrers */
   HELD_BLOCKS = 2048,               /* that a look with referrers may load */
};

/* All under state_lock. Times are in bytes allocated. */
PER_RUN static struct learn_sample queue;
PER_RUN static uint64_t queued_since, tree_blocks_spent;

/* Counts a chance to look at a site group that has no type, and says whether to take it. Some will
 * never show one, so only the first, second, fourth, eighth chance and so on are taken. */
static bool
take_chance(uint32_t *chances)
{
   __atomic_store_n(chances, *chances + (*chances < UINT32_MAX), __ATOMIC_RELAXED);
   return !(*chances & (*chances - 1));
}

/* Decodes the sample with so many other blocks, and learns from it. Only the blocks whose site
 * group is still unknown stay in it. Returns how many blocks were loaded. */
static uint32_t
look(struct learn_sample *sample, uint32_t tree_blocks, uint32_t held_blocks)
{
   struct graph graph;
   size_t kept = 0;

   sample->needs_trees = false;
   sample->has_trees =
      decode_sample(&graph, sample->starts, sample->count, tree_blocks, held_blocks);
   learn_from_sample(&graph, sample);
   for (size_t i = 0; i < sample->count; i++) {
      const struct object *block = graph_find_block(&graph, sample->starts[i]);
      if (block && block->site && !site_groups_of_site(block->site)->is_settled &&
          (learn_needs_tree(block) || (!block->type && block->form == FORM_SINGLE))) {
         sample->starts[kept++] = sample->starts[i];
         sample->needs_trees |= learn_needs_tree(block);
      }
   }

   const uint32_t loaded = graph.block_count;
   graph_free(&graph);
   sample->count = kept;
   sample->stride = 0; /* the rest no longer stand for the heap */
   return loaded;
}

/* Most blocks show their type by themselves. The others get a second look with their ralloc trees,
 * if the run has earned that: `share` is the part of that budget that may be used up. `in_vain`
 * counts the chances since such a look last gave any block a type. */
static void
look_with_trees(struct learn_sample *sample, double share, uint32_t *in_vain)
{
   const uint64_t earned =
      FIRST_TREE_BLOCKS + fold_totals().allocations / ALLOCATIONS_PER_TREE_BLOCK;
   const double room = (double)earned * share - (double)tree_blocks_spent;

   look(sample, 0, 0);
   if (!sample->needs_trees || room <= LEARN_SAMPLE_ROOM || !take_chance(in_vain))
      return;

   const size_t unknown = sample->count;
   tree_blocks_spent += look(sample, room < INT32_MAX ? (uint32_t)room : INT32_MAX, 0);
   *in_vain = sample->count < unknown ? 0 : *in_vain;
}

/* The queue leaves half of the budget to surveys, which find the bytes that matter. */
static void
look_at_queue(void *dying)
{
   queue.dying = (uintptr_t)dying;
   look_with_trees(&queue, 0.5, &(uint32_t){0});
   queue.count = 0;
}

/* Whether the unknown blocks of a survey are worth a third look, with what holds them: their site
 * groups have 3% of the heap. A group counts half as much after each such look in vain. */
static bool
needs_referrers(const struct learn_sample *sample)
{
   struct map seen = {0};
   uint64_t bytes = 0;

   for (size_t i = 0; i < sample->count; i++) {
      const uint32_t id = tables_account(blocks_read(sample->starts[i]).site)->site_group;
      if (!(*must(map_at(&seen, id + 1)))++)
         bytes += site_groups_get(id)->bytes >> site_groups_get(id)->surveys;
   }
   map_free(&seen);
   return bytes >= fold_live_bytes() / 32 && bytes >= FEWEST_UNKNOWN_BYTES;
}

static void
count_look_in_vain(const struct learn_sample *sample)
{
   struct map seen = {0};

   for (size_t i = 0; i < sample->count; i++) {
      const uint32_t id = tables_account(blocks_read(sample->starts[i]).site)->site_group;
      if (!(*must(map_at(&seen, id + 1)))++ && site_groups_get(id)->surveys < 63)
         site_groups_get(id)->surveys++;
   }
   map_free(&seen);
}

/* The queue comes first, so that the survey need not take blocks of the same site groups. */
static void
survey(void *unused)
{
   static struct learn_sample sample;
   PER_RUN static uint32_t in_vain;

   (void)unused;
   if (queue.count)
      look_at_queue(NULL);
   survey_choose(&sample);
   look_with_trees(&sample, 1, &in_vain);
   if (needs_referrers(&sample)) {
      look(&sample, 0, HELD_BLOCKS);
      count_look_in_vain(&sample);
   }
}

static void
look_at_what_is_due(uint64_t time, size_t new_bytes)
{
   const uint64_t live = fold_live_bytes();

   /* No census can tell the type of a block that has yet to be filled in. */
   if (settings.verify && new_bytes < live / 1024)
      self_check_learned_types(live, time);

   if (survey_is_due(live, time))
      snapshot_with_world_stopped(survey, NULL);
   else if (queue.count == LEARN_SAMPLE_ROOM ||
            (queue.count && time - queued_since >= SHORTEST_WAIT + live / 32))
      snapshot_with_world_stopped(look_at_queue, NULL);
}

/* Takes state_lock if it returns true. Blocks that were freed unseen may be unmapped, so nothing is
 * safe to follow then. */
static bool
can_look(void)
{
   return settings.on && state_is_recording() && !state_hidden_calls && lock_try(&state_lock);
}

/* The next block to be sampled is a random number of bytes away, so as not to be in step with a
 * loop of the program's. */
static void
plan_next_sample(struct thread *thread, size_t seed)
{
   const uint64_t bytes = thread->allocated_bytes, grown = SHORTEST_INTERVAL + bytes / 4096;
   const uint64_t interval = grown < LONGEST_INTERVAL ? grown : LONGEST_INTERVAL;

   thread->next_sample_bytes = bytes + hash_add(bytes, seed) % (2 * interval);
}

__attribute__((noinline)) void
sampling_poll(struct thread *thread, uintptr_t start, size_t size)
{
   const bool is_sampled = thread->allocated_bytes >= thread->next_sample_bytes;

   if (is_sampled)
      plan_next_sample(thread, size);
   thread->sample_at_bytes = thread->next_sample_bytes;
   if (!can_look())
      return;

   const uint64_t time = fold_totals().allocated_bytes;
   if (is_sampled && !survey_note_block(start))
      state_fail_for_memory();
   else
      look_at_what_is_due(time, size);

   struct site_group *site_group = site_groups_of_site(thread->last_site);
   if (!site_group->is_settled && queue.count < LEARN_SAMPLE_ROOM &&
       (is_sampled || !site_group->offers) && take_chance(&site_group->offers)) {
      queued_since = queue.count ? queued_since : time;
      queue.starts[queue.count++] = start;
      if (is_sampled)
         thread->sampled_block = start;
   }
   lock_release(&state_lock);
}

__attribute__((noinline)) void
sampling_look_before_free(struct thread *thread)
{
   const uintptr_t start = thread->sampled_block;
   bool is_waiting = false;

   thread->sampled_block = 0;
   if (!can_look())
      return;
   for (size_t i = 0; i < queue.count; i++)
      is_waiting |= queue.starts[i] == start;
   if (is_waiting)
      snapshot_with_world_stopped(look_at_queue, (void *)start);
   lock_release(&state_lock);
}
