#include "recorder/looks/at_rest.h"

#include "recorder/census/compiler.h"
#include "recorder/decode/ralloc/links.h"

unsigned
at_rest_entry_depth(const struct thread *thread)
{
   const struct calls *calls = &thread->calls;

   for (unsigned depth = 1; depth <= calls->depth; depth++) {
      /* The entry may be among frames that were cut, and every allocation would look like one. */
      if ((!calls->all[depth].frame && depth > 1) || compiler_has_frame(calls->all[depth].frame))
         return depth;
   }
   return 0;
}

bool
at_rest_between_calls(const struct thread *thread)
{
   unsigned entry = at_rest_entry_depth(thread);
   return !entry || thread->calls.kept + 1 < entry;
}

bool
at_rest_only_freeing(const struct thread *thread)
{
   enum {
      FREED_PER_HELD = 16
   };
   const struct calls *calls = &thread->calls;
   const unsigned entry = at_rest_entry_depth(thread);
   if (entry <= 1)
      return !entry;

   const struct call_group call = calls_group_at(calls, entry - 1);
   return (call.high - call.base) * FREED_PER_HELD <= call.base - thread->net;
}

/* A thread that is inside a call or a job of the API is at work, whatever it allocated last.
 * Without an API, only its last allocation tells.
 *
 * A driver's idle workers also made their last allocation inside it, but long ago. A thread that is
 * compiling has by now run into its own lock; one that has merely been descheduled has at least
 * allocated since the last snapshot. At exit the program has let its threads finish, or else they
 * are at their locks. */
bool
at_rest_other_threads(bool exiting)
{
   threads_foreach(thread) {
      bool active = thread->lock.wanted || (!exiting && FIGURE_GET(thread->allocations) !=
                                                           thread->allocations_at_snapshot);
      const bool is_compiling =
         thread->spans.current || (active && compiler_made(FIGURE_GET(thread->last_site)));
      if (thread != threads_self && is_compiling && threads_is_alive(thread))
         return false;
   }
   return true;
}

void
at_rest_spare_trees_being_freed(struct graph *graph, bool also_this_thread)
{
   for (size_t i = 1; i < graph->owners.count; i++) {
      struct owner *owner = &graph->owners.items[i];
      if (owner->state != OWNER_PLAIN && links_are_coming_apart(graph_object(graph, owner->root)))
         owner->state = OWNER_IN_FLIGHT;
   }
   threads_foreach(thread) {
      uintptr_t start = __atomic_load_n(&thread->freeing_below, __ATOMIC_RELAXED);
      const struct object *block = graph_find_block(graph, start);
      if (block && (thread != threads_self || also_this_thread) && threads_is_alive(thread) &&
          graph_owner(graph, block)->state != OWNER_PLAIN)
         graph_owner(graph, block)->state = OWNER_IN_FLIGHT;
   }
}

void
at_rest_end_all_calls(void)
{
   threads_foreach(thread) {
      if (thread == threads_self || (!threads_is_alive(thread) && !thread->busy))
         threads_end_calls(thread);
   }
}
