#include "recorder/looks/standalone.h"

#include "recorder/census/attribution.h"
#include "recorder/decode/mesa/shaders.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"
#include "recorder/write/coverage.h"

#include <errno.h>

enum {
   /* Shaders beyond this many uncompiled ones are left to the snapshots. */
   WATCH_LIMIT = 128,
   /* A shader whose compile failed never gets any IR. */
   MOST_ATTEMPTS = 3,
};

/* Any thread can add one, without state_lock. */
PER_RUN static _Atomic uintptr_t watched[WATCH_LIMIT];
PER_RUN static uint8_t attempts[WATCH_LIMIT];
PER_RUN static atomic_uint watched_count;

static void
add(uintptr_t block)
{
   for (unsigned i = 0; i < WATCH_LIMIT; i++) {
      uintptr_t none = 0;
      if (watched[i] == block) {
         coverage_missed_shaders++;
         return;
      }
      if (!watched[i] && atomic_compare_exchange_strong(&watched[i], &none, block)) {
         watched_count++;
         return;
      }
   }
}

static void
note_no_shaders(uint32_t site)
{
   atomic_store_explicit(&tables_site(site)->makes_no_shaders, true, memory_order_relaxed);
}

bool
standalone_examine(struct thread *thread, const struct allocation *allocation)
{
   int saved_errno = errno;
   bool made_shader = false;

   if (thread->block_to_examine) {
      made_shader = shaders_probe(thread->block_to_examine) != PROBE_NO_SHADER;
      if (made_shader)
         add(thread->block_to_examine);
      else
         note_no_shaders(thread->site_to_examine);
      thread->block_to_examine = 0;
   }

   if (!thread->last_site_makes_no_shaders) {
      if (settings.on && !thread->spans.current && allocation->block &&
          shaders_size_fits(allocation->size)) {
         thread->block_to_examine = allocation->block;
         thread->site_to_examine = thread->last_site;
      } else {
         note_no_shaders(thread->last_site);
      }
   }
   errno = saved_errno;
   return made_shader;
}

/* Returns whether the shader needs no more watching. */
static bool
judge(unsigned slot)
{
   enum shader_probe probe = shaders_probe(watched[slot]);
   coverage_missed_shaders += probe == PROBE_NO_SHADER;
   if (probe != PROBE_COMPILED_SHADER || attribution_is_known())
      return probe == PROBE_NO_SHADER || attribution_is_known();

   enum shader_outcome outcome = snapshot_judge_shader(watched[slot]);
   if (outcome == SHADER_NOT_CALIBRATED && !state_saw_ir)
      snapshot_take(SNAPSHOT_PERIODIC, NULL, true);
   return outcome == SHADER_JUDGED ||
          (outcome != SHADER_IN_FLIGHT && ++attempts[slot] == MOST_ATTEMPTS);
}

static void
drop(unsigned slot)
{
   attempts[slot] = 0;
   watched_count -= atomic_exchange(&watched[slot], 0) != 0;
}

void
standalone_forget(uintptr_t block)
{
   for (unsigned slot = 0; block && watched_count && slot < WATCH_LIMIT; slot++) {
      if (watched[slot] == block)
         drop(slot);
   }
}

bool
standalone_judge(bool at_rest)
{
   int saved_errno = errno;

   for (unsigned slot = 0, left = at_rest ? watched_count : 0;
        left && slot < WATCH_LIMIT && state_is_recording(); slot++) {
      if (!watched[slot])
         continue;
      left--;
      if (judge(slot))
         drop(slot);
   }
   errno = saved_errno;
   return watched_count;
}
