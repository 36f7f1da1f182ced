#include "recorder/looks/teardown.h"

#include "recorder/heap/peak.h"
#include "recorder/heap/trends.h"
#include "recorder/looks/retention.h"
#include "recorder/looks/snapshot.h"
#include "recorder/rules/neglect.h"
#include "recorder/state/state.h"

enum {
   /* A snapshot is due if the heap is larger than in any so far: by the first, if the program has
    * made enough allocations since the last to make up for its cost, and else by the second. The
    * first such snapshot needs no margin. */
   GAIN_PERCENT = 4,
   COSTLY_GAIN_PERCENT = 25,
   SMALLEST_GAIN = 64 << 10,
   ALLOCATIONS_PER_OBJECT = 40,

   /* Deleting one in this many programs, with no compile between, is the start of deleting all. */
   SHARE_OF_A_PURGE = 64,
};

PER_RUN static uint64_t allocations_at_snapshot, compiles_at_delete;
PER_RUN static unsigned deletes_in_a_row;

static bool
take_snapshot_if_due(void)
{
   const uint64_t allocations = profile_run_totals().allocations;
   const uint64_t largest = snapshot_history.largest_bytes;
   const bool is_affordable = allocations - allocations_at_snapshot >=
                              ALLOCATIONS_PER_OBJECT * snapshot_history.last_objects;

   const uint64_t gain =
      SMALLEST_GAIN + largest / 100 * (is_affordable ? GAIN_PERCENT : COSTLY_GAIN_PERCENT);

   if (!state_saw_ir || peak_live_bytes() < largest + (allocations_at_snapshot ? gain : 0))
      return false;
   allocations_at_snapshot = allocations;
   const unsigned taken = snapshot_profile.snapshots;
   snapshot_take(SNAPSHOT_TEARDOWN, NULL, true);
   return snapshot_profile.snapshots > taken;
}

struct ending {
   uint32_t first_id;
   bool has_forgotten;
};

static void
look_for_forgotten(void *data)
{
   struct ending *ending = data;

   ending->has_forgotten = neglect_is_any_new(ending->first_id, true);
}

static void
count_retained(void *unused)
{
   (void)unused;
   retention_at_the_end(false);
}

/* `first_id` is the lowest of the groups that are ending. */
static void
judge_ending_groups(uint32_t first_id)
{
   struct ending ending = {first_id, false};

   if (!take_snapshot_if_due() && snapshot_with_world_stopped(look_for_forgotten, &ending) &&
       (ending.has_forgotten || trends_show_new_growth()))
      snapshot_judge_heap();
   if (!must_attempt(count_retained, NULL))
      state_fail_for_memory();
}

static bool
starts_a_purge(enum handle_kind kind)
{
   deletes_in_a_row = compiles_at_delete == spans_counts.compiles ? deletes_in_a_row + 1 : 1;
   compiles_at_delete = spans_counts.compiles;
   return deletes_in_a_row == handles_alive[kind] / SHARE_OF_A_PURGE + 1;
}

void
teardown_delete(struct handle *handle)
{
   /* One that has no key is a call that failed. */
   if (handle->key && handles_is_group(handle->kind) && handle->group->live_contexts == 1) {
      handle->is_deleted = handle->group->is_ending = true;
      judge_ending_groups(handle->group->id);
   } else if (handle->key && handles_is_parent(handle->kind) && starts_a_purge(handle->kind)) {
      take_snapshot_if_due();
   }
   handles_delete(handle);
}

static bool
is_on_display(const struct handle *handle, uint64_t display)
{
   return handle->kind == HANDLE_CONTEXT && handle->display == display && !handle->is_deleted;
}

void
teardown_close_display(uint64_t display)
{
   uint32_t first_id = UINT32_MAX;

   if (!handles_alive[HANDLE_CONTEXT])
      return;
   handles_foreach(context)
   {
      if (is_on_display(context, display)) {
         context->group->is_ending = true;
         first_id = context->group->id < first_id ? context->group->id : first_id;
      }
   }
   if (first_id == UINT32_MAX)
      return;

   judge_ending_groups(first_id);
   handles_foreach(context)
   {
      if (is_on_display(context, display))
         handles_delete(context);
   }
}
