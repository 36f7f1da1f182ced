#include "runtime/postpone.h"

#include "decode/mesa/shaders.h"
#include "runtime/snapshot.h"
#include "runtime/state.h"

struct postponed {
   uintptr_t shader, tripwire;
   bool is_waiting; /* only as of note_which_are_waiting() */
};

/* Under state_lock. An entry counts for as long as its block is a tripwire. */
PER_RUN static VECTOR(struct postponed) all;
PER_RUN static struct map ids;
static bool came_too_late;

static void
set_tripwire(void *data)
{
   struct postponed *new = data;

   new->tripwire = shaders_own_source(new->shader);
   if (!blocks_set_tripwire(new->tripwire, true)) {
      new->tripwire = 0;
      return;
   }
   uint32_t *id = must(map_at(&ids, new->tripwire));
   if (!*id) {
      must(vector_push(&all));
      *id = all.count;
   }
   all.items[*id - 1] = *new;
}

bool
postpone_judging(uintptr_t shader_block)
{
   struct postponed new = {.shader = shader_block};
   return !came_too_late && !blocks_only_ralloc &&
          snapshot_with_world_stopped(set_tripwire, &new) && new.tripwire;
}

static void
note_which_are_waiting(void *unused)
{
   (void)unused;
   for (struct postponed *entry = all.items; entry < all.items + all.count; entry++)
      entry->is_waiting =
         blocks_is_live(entry->tripwire) && blocks_read(entry->tripwire).is_tripwire;
}

/* A shader without IR has most likely failed to compile. But if this compiler frees IR before the
 * tripwire, every other shader would be missed too. */
static void
stop_postponing(void)
{
   came_too_late = true;
   snapshot_with_world_stopped(note_which_are_waiting, NULL);
   for (size_t i = 0; i < all.count && state_is_recording(); i++) {
      if (all.items[i].is_waiting)
         snapshot_judge_shader(all.items[i].shader);
   }
}

__attribute__((noinline)) void
postpone_no_longer(uintptr_t tripwire)
{
   if (!state_is_recording())
      return;

   /* Nothing that the holder can be waiting for is held by a thread that deletes a shader. */
   lock_take(&state_lock);
   const uint32_t id = map_get(&ids, tripwire);
   if (id && state_is_recording() &&
       snapshot_judge_shader(all.items[id - 1].shader) == SHADER_WITHOUT_IR && !came_too_late)
      stop_postponing();
   lock_release(&state_lock);
}
