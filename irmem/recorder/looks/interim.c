#include "recorder/looks/interim.h"

#include "recorder/api/spans.h"
#include "recorder/looks/snapshot.h"
#include "recorder/looks/units.h"
#include "recorder/rules/neglect.h"
#include "recorder/state/state.h"

enum {
   FIRST_SHADERS = 64,
   QUIET_FRAMES = 16,
   SHARE_AFTER_LOADING = 16, /* one in this many shaders is new */
};

PER_RUN static uint32_t units_at_write;
PER_RUN static uint64_t frames_at_compile;

static void
look_for_forgotten(void *has_forgotten)
{
   *(bool *)has_forgotten = neglect_is_any_new(1, false);
}

static void
write_run(void *unused)
{
   (void)unused;
   profile_write_run(&snapshot_profile, false);
}

/* Only a census of the whole heap can tell what forgotten objects keep. */
static void
write_now(void)
{
   bool has_forgotten = false;

   units_at_write = units_all.count;
   snapshot_begin_profile();
   if (snapshot_with_world_stopped(look_for_forgotten, &has_forgotten) && has_forgotten)
      snapshot_judge_heap();
   if (state_is_recording())
      snapshot_with_world_stopped(write_run, NULL);
   snapshot_fail_if_unwritten();
}

void
interim_after_compile(void)
{
   frames_at_compile = spans_counts.frames;
   if (units_all.count >= FIRST_SHADERS && units_all.count >= 2 * units_at_write)
      write_now();
}

void
interim_after_frame(void)
{
   if (spans_counts.frames - frames_at_compile == QUIET_FRAMES &&
       units_all.count > units_at_write + units_at_write / SHARE_AFTER_LOADING)
      write_now();
}
