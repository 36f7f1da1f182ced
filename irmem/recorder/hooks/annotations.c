/* The functions of irmem/irmem.h. */
#include "recorder/heap/recorder.h"
#include "recorder/looks/snapshot.h"
#include "recorder/state/message.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"

/* Keeps a profile's size bounded when irmem_snapshot() is called in a loop. */
enum {
   REQUEST_LIMIT = 256
};

static struct thread *
enter(void)
{
   return state_is_recording() ? threads_enter() : NULL;
}

static void
leave(struct thread *thread, bool had_memory)
{
   if (!had_memory)
      state_fail_for_memory();
   threads_leave(thread);
}

static void
tag(const void *object, const irmem_type *type, unsigned roles)
{
   struct thread *thread = object ? enter() : NULL;

   if (thread)
      leave(thread, recorder_tag(thread, (uintptr_t)object, type, roles & UINT8_MAX));
}

void
irmem_tag(const void *object, const irmem_type *type)
{
   if (type && type->struct_size >= sizeof(*type) && type->name)
      tag(object, type, 0);
}

void
irmem_add_roles(const void *object, unsigned roles)
{
   tag(object, NULL, roles);
}

void
irmem_snapshot(const char *label)
{
   static unsigned requests;
   struct thread *thread = settings.on ? enter() : NULL;
   if (!thread)
      return;

   lock_take(&state_lock);
   if (requests < REQUEST_LIMIT)
      snapshot_take(SNAPSHOT_REQUEST, label, true);
   else if (requests == REQUEST_LIMIT)
      message("irmem: irmem_snapshot() does nothing after %d calls", REQUEST_LIMIT);
   requests += requests <= REQUEST_LIMIT;
   lock_release(&state_lock);
   leave(thread, true);
}

int
irmem_region_enter(const char *name, const irmem_place *place)
{
   struct thread *thread = enter();
   if (!thread)
      return -1;

   lock_take(&thread->lock);
   int depth = thread->regions.depth;
   bool entered = regions_enter(thread, name, place);
   lock_release(&thread->lock);
   leave(thread, entered);
   return depth;
}

void
irmem_region_leave(const int *depth)
{
   struct thread *thread = *depth >= 0 ? enter() : NULL;
   if (!thread)
      return;

   lock_take(&thread->lock);
   regions_leave(thread, *depth);
   lock_release(&thread->lock);
   leave(thread, true);
}

void
irmem_count(const char *name, int64_t amount, const irmem_place *place)
{
   struct thread *thread = name ? enter() : NULL;
   if (!thread)
      return;

   lock_take(&thread->lock);
   bool counted = regions_count(thread, name, amount, place);
   lock_release(&thread->lock);
   leave(thread, counted);
}
