#include "recorder/looks/sampling.h"

#include "recorder/census/peek.h"
#include "recorder/decode/decode.h"
#include "recorder/heap/peak.h"
#include "recorder/looks/learn.h"
#include "recorder/looks/self_checks.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"

enum {
   /* A block is sampled after this many bytes on average, and more as the run goes on. */
   SHORTEST_INTERVAL = 32 << 10,
   LONGEST_INTERVAL = 512 << 10,
   INTERVAL_PART = 4096,

   /* A block waits in the queue while this part of the heap is allocated. */
   QUEUE_ROOM = 256,
   WAIT_PART = 32,
   SHORTEST_WAIT = 64 << 10,

   AREA_SHIFT = 21,
   SURVEY_BLOCKS = 128,
   MOST_SURVEY_BLOCKS = 2 * SURVEY_BLOCKS,
   SHORTEST_STRIDE = 48 << 10,
   SMALLEST_SURVEYED_HEAP = 1 << 20,
   SURVEY_GROWTH_PART = 16,
   SURVEY_RUN_PART = 8,   /* of the run so far, between two surveys */
   SURVEY_RISE_PART = 32, /* the same while the heap is rising */

   /* What the trees of samples may cost: some blocks, and one more for so many allocations. */
   FIRST_TREE_BLOCKS = 32 << 10,
   ALLOCATIONS_PER_TREE_BLOCK = 32,
};

#define POWERS_OF_FOUR 0x55555555u

/* All under state_lock. Times are in bytes allocated. */
PER_RUN static struct {
   uintptr_t starts[QUEUE_ROOM];
   size_t count;
   uint64_t since;
} queue;

PER_RUN static struct {
   uint64_t time, live_bytes, peak_bytes, highest_bytes;
} last_survey;

/* The areas that a sampled block has been in, plus 1. Surveys skip the rest of the address space.
 */
PER_RUN static struct map areas;

PER_RUN static uint64_t highest_live; /* of the heap, at any poll */
PER_RUN static uint64_t tree_blocks_spent;

struct progress {
   uint64_t allocations, time;
};

/* Close enough while other threads run. */
static struct progress
read_progress(void)
{
   struct progress now = {0};

   threads_foreach(thread) {
      now.allocations += __atomic_load_n(&thread->allocations, __ATOMIC_RELAXED);
      now.time += __atomic_load_n(&thread->allocated_bytes, __ATOMIC_RELAXED);
   }
   return now;
}

/* Counts a chance to look at a maker with no type, and says whether to take it: ever more rarely.
 */
static bool
take_chance(uint32_t *chances)
{
   __atomic_store_n(chances, *chances + (*chances < UINT32_MAX), __ATOMIC_RELAXED);
   return *chances == 2 || (!(*chances & (*chances - 1)) && *chances & POWERS_OF_FOUR);
}

/* Most blocks show their type by themselves, so only the others get their trees. */
static void
look_at(uintptr_t *starts, struct learn_sample sample)
{
   struct graph graph;
   size_t left = 0;

   sample.starts = starts;
   decode_sample(&graph, starts, sample.count, 0);
   learn_from_sample(&graph, &sample);
   for (size_t i = 0; i < sample.count; i++) {
      const struct object *block = graph_find_block(&graph, starts[i]);
      if (block && block->site && learn_needs_tree(block) &&
          !makers_of_site(block->site)->is_settled)
         starts[left++] = starts[i];
   }
   graph_free(&graph);

   /* A survey has found bytes that matter, so the others leave some for it. */
   const uint64_t earned =
      FIRST_TREE_BLOCKS + read_progress().allocations / ALLOCATIONS_PER_TREE_BLOCK;
   const uint64_t allowed = sample.stride ? earned : earned / 2;
   if (!left || allowed <= tree_blocks_spent + QUEUE_ROOM)
      return;

   const uint64_t room = allowed - tree_blocks_spent;
   sample.count = left;
   sample.stride = 0;
   sample.has_trees = decode_sample(&graph, starts, left, room < INT32_MAX ? room : INT32_MAX);
   learn_from_sample(&graph, &sample);
   tree_blocks_spent += graph.block_count;
   graph_free(&graph);
}

static void
look_at_queue(void *dying)
{
   look_at(queue.starts, (struct learn_sample){.count = queue.count, .dying = (uintptr_t)dying});
   queue.count = 0;
}

static bool
is_worth_surveying(uint32_t site)
{
   struct maker *maker = makers_of_site(site);
   return makers_has_mix(maker) || (!maker->is_settled && take_chance(&maker->surveys));
}

/* Adds the blocks that start in one area and have a point of the survey in their first stride. */
static void
survey_area(uint64_t area, uint64_t phase, uintptr_t *starts, struct learn_sample *sample)
{
   const uint64_t stride = sample->stride, start = area << AREA_SHIFT;

   for (uint64_t point = start + (stride - start % stride + phase) % stride;
        point < start + (1 << AREA_SHIFT) + stride && point <= UINTPTR_MAX &&
        sample->count < MOST_SURVEY_BLOCKS;
        point += stride) {
      const uintptr_t found = blocks_previous(point, stride);
      struct block block;
      if (found >> AREA_SHIFT == area && point - found < stride && peek_record(found, &block) &&
          point - found < block.size && is_worth_surveying(block.site))
         starts[sample->count++] = found;
   }
}

static void
survey(void *unused)
{
   static uintptr_t starts[MOST_SURVEY_BLOCKS];
   const uint64_t even = peak_live_bytes() / SURVEY_BLOCKS;
   struct learn_sample sample = {.stride = even > SHORTEST_STRIDE ? even : SHORTEST_STRIDE};
   const uint64_t phase = hash_add(last_survey.time, even) % sample.stride;

   (void)unused;
   for (size_t i = 0; i < areas.capacity; i++) {
      if (areas.entries[i].key)
         survey_area(areas.entries[i].key - 1, phase, starts, &sample);
   }
   if (sample.count)
      look_at(starts, sample);
}

/* The mix changes as the heap grows, and as passes replace what is in it. It matters most at a new
 * peak. */
static bool
survey_is_due(uint64_t live, uint64_t time)
{
   const uint64_t since = time - last_survey.time;
   const bool is_at_new_peak =
      highest_live > last_survey.peak_bytes && live >= highest_live - highest_live / 64;

   return live >= SMALLEST_SURVEYED_HEAP &&
          (live > last_survey.highest_bytes + last_survey.highest_bytes / SURVEY_GROWTH_PART ||
           (is_at_new_peak && since >= live / 2) ||
           (since >= live && since >= time / SURVEY_RUN_PART) ||
           (live > last_survey.live_bytes + last_survey.live_bytes / 4 &&
            since >= time / SURVEY_RISE_PART));
}

static void
look_at_what_is_due(uint64_t time, size_t new_bytes)
{
   const uint64_t live = peak_live_bytes();

   highest_live = live > highest_live ? live : highest_live;
   /* No census can tell the type of a block that has yet to be filled in. */
   if (IRMEM_CHECKED && settings.verify && new_bytes < live / 1024)
      self_check_learned_types(live, time);

   const bool surveying = survey_is_due(live, time);
   if (queue.count && (surveying || queue.count == QUEUE_ROOM ||
                       time - queue.since >= SHORTEST_WAIT + live / WAIT_PART))
      snapshot_with_world_stopped(look_at_queue, NULL);
   if (surveying && state_is_recording()) {
      last_survey.time = time;
      last_survey.live_bytes = live;
      last_survey.peak_bytes = highest_live;
      last_survey.highest_bytes =
         live > last_survey.highest_bytes ? live : last_survey.highest_bytes;
      snapshot_with_world_stopped(survey, NULL);
   }
}

/* Blocks that were freed unseen may be unmapped, so nothing is safe to follow then. */
static bool
can_look(void)
{
   return settings.on && state_is_recording() && !blocks_hidden && lock_try(&state_lock);
}

__attribute__((noinline)) void
sampling_poll(struct thread *thread, uintptr_t start, size_t size)
{
   const uint64_t bytes = thread->allocated_bytes;
   const bool is_sampled = bytes >= thread->next_sample_bytes;

   if (is_sampled) {
      const uint64_t grown = SHORTEST_INTERVAL + bytes / INTERVAL_PART;
      const uint64_t interval = grown < LONGEST_INTERVAL ? grown : LONGEST_INTERVAL;
      thread->next_sample_bytes = bytes + hash_add(bytes, size) % (2 * interval);
   }
   thread->sample_at_bytes = thread->next_sample_bytes;
   if (!can_look())
      return;

   const uint64_t time = read_progress().time;
   if (is_sampled && !map_at(&areas, (start >> AREA_SHIFT) + 1))
      state_fail_for_memory();
   look_at_what_is_due(time, size);

   struct maker *maker = makers_of_site(thread->last_site);
   if (!maker->is_settled && queue.count < QUEUE_ROOM && (is_sampled || !maker->offers) &&
       take_chance(&maker->offers)) {
      queue.since = queue.count ? queue.since : time;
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
